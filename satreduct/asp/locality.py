"""What a user's rules show: whether they are a circuit, and can be grounded object by object."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from clingo import ast

from satreduct.asp.sources import Statement, variables
from satreduct.asp.users import Atoms, Heads, Signature

STARTS = {("pair", 2): 0, ("compared", 2): 0, ("apart", 3): 1, ("neighbour", 3): 1, ("gap", 4): 1}
PARTED, CURRENT = "_parted", "_current"  # our predicates in the rewritten rules
_OBJECTS = {("object", 1): [0], ("decision", 2): [0], ("asked", 2): [0], ("pair", 2): [0, 1]}


def _rules(statements: Sequence[Statement]) -> list[ast.AST]:
    return [statement.node for statement in statements if statement.node.ast_type == ast.ASTType.Rule]


def _signature(atom: ast.AST) -> Signature:
    return atom.name, len(atom.arguments)


def _read(rule: ast.AST) -> list[ast.AST]:
    return [atom for literal in rule.body for atom in Atoms.of(literal).found]


def is_circuit(statements: Sequence[Statement]) -> bool:
    """Whether each rule derives one atom, and no recursion involves the selection or a negation."""
    needs: dict[Signature, set[Signature]] = {}
    for rule in _rules(statements):
        plain = rule.head.ast_type == ast.ASTType.Literal and rule.head.sign == ast.Sign.NoSign
        if not plain or rule.head.atom.ast_type != ast.ASTType.SymbolicAtom or str(rule.head).startswith("-"):
            return False
        for head in Heads.of(rule).signatures:
            needs.setdefault(head, set()).update(map(_signature, _read(rule)))
    varying = {("selected", 1)}
    while more := {head for head, read in needs.items() if read & varying} - varying:
        varying |= more
    for rule in _rules(statements):  # The grounder itself settles a fixed predicate that only extends itself.
        for head in Heads.of(rule).signatures - varying:
            if [_signature(atom) for atom in _read(rule)].count(head) != len(list(_plain(rule, head))):
                return False
            needs[head].discard(head)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        return False
    return True


def _plain(rule: ast.AST, signature: Signature) -> Iterator[ast.AST]:
    """The body's positive literals of one predicate, outside aggregates and conditions."""
    literals = (literal for literal in rule.body if literal.ast_type == ast.ASTType.Literal)
    return (literal for literal in literals if literal.sign == ast.Sign.NoSign and _atom(literal, signature))


def _atom(literal: ast.AST, signature: Signature) -> bool:
    if literal.atom.ast_type != ast.ASTType.SymbolicAtom:
        return False
    atom = literal.atom.symbol
    return atom.ast_type == ast.ASTType.Function and _signature(atom) == signature


def by_object(statements: Sequence[Statement], given: set[Signature]) -> list[Statement] | None:
    """The rules for just the `CURRENT` objects; None unless each view reads only the pairs that start at it.

    That is so if every predicate that depends on pairs has a place for the object at which they start, and
    each rule has one variable in all those places.
    """
    places = {signature: place for signature, place in STARTS.items() if signature in given}
    while True:
        before, found = len(places), []
        for statement in statements:
            rule = statement.node
            read = _read(rule) if rule.ast_type == ast.ASTType.Rule else []
            starts = [atom.arguments[places[_signature(atom)]] for atom in read if _signature(atom) in places]
            if starts:
                if len(set(map(str, starts))) > 1 or variables(starts[0]) != [str(starts[0])]:
                    return None
                for head in Heads.of(rule).found:
                    at = [
                        i for i, term in enumerate(head.arguments) if term == starts[0] and str(term) != "_"
                    ]
                    if not at or places.setdefault(_signature(head), at[0]) not in at:
                        return None
                rule = rule.update(body=[_literal(rule, CURRENT, starts[:1]), *rule.body])
            found.append(statement._replace(node=rule))
        if len(places) == before:
            return found if places.get(("view", 2)) == 0 else None


def with_parted(statement: Statement, given: set[Signature]) -> Statement:
    """Say "some selected covering separates X from Y" by `PARTED`, which saves a fact for each covering."""
    rule = statement.node
    if rule.ast_type != ast.ASTType.Rule:
        return statement
    body, names = list(rule.body), variables(rule)
    objects = [
        literal.atom.symbol.arguments[place]
        for signature in given & set(_OBJECTS)
        for literal in _plain(rule, signature)
        for place in _OBJECTS[signature]
    ]

    def ends(selected: ast.AST, literal: ast.AST, holding: bool) -> list[ast.AST]:
        """X and Y, if the literal says that the covering, used nowhere else, holds Y or does not."""
        for name, sign in (("apart", holding), ("neighbour", not holding)):
            if literal.sign == int(sign) and (name, 3) in given and _atom(literal, (name, 3)):
                (covering,), (other, *pair) = selected.atom.symbol.arguments, literal.atom.symbol.arguments
                alone = covering == other and str(covering) != "_" and names.count(str(covering)) == 2
                simple = all(variables(end) == [str(end)] != ["_"] for end in pair)
                if alone and simple and (name == "apart" or all(end in objects for end in pair)):
                    return list(pair)
        return []

    for selected in _plain(rule, ("selected", 1)):
        for literal in rule.body:
            if literal.ast_type == ast.ASTType.Literal and (pair := ends(selected, literal, False)):
                body[body.index(literal)] = _literal(rule, PARTED, pair)
                body.remove(selected)
    for place, literal in enumerate(body):
        if literal.ast_type == ast.ASTType.ConditionalLiteral and len(literal.condition) == 1:
            (selected,) = literal.condition
            plain = selected.sign == ast.Sign.NoSign and _atom(selected, ("selected", 1))
            if plain and (pair := ends(selected, literal.literal, True)):
                body[place] = _literal(rule, PARTED, pair).update(sign=ast.Sign.Negation)
    return statement._replace(node=rule.update(body=body))


def _literal(rule: ast.AST, name: str, arguments: Sequence[ast.AST]) -> ast.AST:
    atom = ast.SymbolicAtom(ast.Function(rule.location, name, arguments, False))
    return ast.Literal(rule.location, ast.Sign.NoSign, atom)
