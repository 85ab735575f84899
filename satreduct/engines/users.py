"""Users' own ASP files: a criterion (`--keep FILE.lp`) and constraints on reducts (`--where FILE.lp`).

A file's own predicates are renamed, so that they cannot meet ours or those of another file.
"""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import clingo
from clingo import ast

from satreduct.criteria import facts
from satreduct.criteria.base import Criterion, Witness
from satreduct.engines.grounding import Program, complaint
from satreduct.errors import InputError, unknown
from satreduct.model import bits
from satreduct.model.system import Source, System
from satreduct.model.target import Target

Signature = tuple[str, int]
CHOICE = "{ selected(C) } :- covering(C).\n"
IGNORED = (ast.ASTType.Comment, ast.ASTType.ShowSignature, ast.ASTType.ShowTerm, ast.ASTType.Defined)


class Atoms(ast.Transformer):
    """Collects the atoms it visits, and gives their predicates the names in `names`."""

    def __init__(self, names: Mapping[Signature, str] | None = None) -> None:
        self.names = names or {}
        self.found: list[ast.AST] = []

    @property
    def signatures(self) -> set[Signature]:
        return {(atom.name, len(atom.arguments)) for atom in self.found}

    def visit_SymbolicAtom(self, atom: ast.AST) -> ast.AST:
        return atom.update(symbol=self._rename(atom.symbol))

    def _rename(self, term: ast.AST) -> ast.AST:
        if term.ast_type == ast.ASTType.UnaryOperation:
            return term.update(argument=self._rename(term.argument))
        if term.ast_type == ast.ASTType.Pool:
            return term.update(arguments=list(map(self._rename, term.arguments)))
        self.found.append(term)
        return term.update(name=self.names.get((term.name, len(term.arguments)), term.name))


class Heads(Atoms):
    def visit_Rule(self, rule: ast.AST) -> ast.AST:
        self.visit(rule.head)
        return rule

    def visit_ConditionalLiteral(self, literal: ast.AST) -> ast.AST:
        self.visit(literal.literal)
        return literal


class UserFile:
    """A parsed file that may read the `given` predicates."""

    def __init__(self, path: str | os.PathLike[str], given: Mapping[str, int], system: Source) -> None:
        self.path = os.fspath(path)
        self.statements = self._parse(facts.read(Path(path)))
        atoms, heads = Atoms(), Heads()
        for statement in self.statements:
            atoms(statement)
            heads(statement)
        self.defined, self.read = heads.signatures, atoms.signatures - heads.signatures
        if ("selected", 1) in self.defined:
            raise InputError(f"{self.path}: selected/1 is chosen by satreduct, and no rule may define it")
        for name, arity in sorted(self.read - set(given.items())):
            known = [f"{other}/{count}" for other, count in (*given.items(), *self.defined)]
            raise InputError(f"{self.path}: {unknown('predicate', f'{name}/{arity}', known)}")
        for atom in atoms.found:
            if atom.name == "selected" and ("selected", len(atom.arguments)) in self.read:
                self._check_name(atom.arguments[0], system)

    def _parse(self, text: str) -> list[ast.AST]:
        statements: list[ast.AST] = []
        messages: list[str] = []
        try:
            ast.parse_string(text, statements.append, logger=lambda _, message: messages.append(message))
        except (RuntimeError, UnicodeDecodeError) as error:
            raise complaint(self.path, [*messages, str(error)][0]) from None
        kept = []
        for statement in statements:
            if statement.ast_type in (ast.ASTType.Rule, ast.ASTType.Definition):
                kept.append(statement)
            elif statement.ast_type not in IGNORED and str(statement) != "#program base.":
                line = statement.location.begin.line
                raise InputError(f"{self.path}:{line}: only rules and #const are allowed here")
        Program(text, [], [], self.path)  # Unsafe variables show only now, and still with their lines.
        return kept

    def _check_name(self, term: ast.AST, system: Source) -> None:
        """A name that matches no covering would silently never be selected."""
        if term.ast_type != ast.ASTType.SymbolicTerm:
            return
        place = f"{self.path}:{term.location.begin.line}"
        if term.symbol.type != clingo.SymbolType.String:
            constants = {rule.name for rule in self.statements if rule.ast_type == ast.ASTType.Definition}
            if str(term) not in constants:
                raise InputError(f'{place}: put the name in quotes, as in selected("{term}")')
        elif term.symbol.string not in system.coverings:
            raise InputError(f"{place}: {unknown('covering', term.symbol.string, system.coverings)}")

    def text(self, prefix: str, private: set[Signature]) -> str:
        rename = Atoms({(name, arity): prefix + name for name, arity in private})
        return "".join(f"{rename(statement)}\n" for statement in self.statements)


class Where:
    """Constraints over `selected("name")`. `text` states them over coverings that are the given terms."""

    def __init__(self, path: str | os.PathLike[str], system: Source) -> None:
        file = UserFile(path, {"selected": 1, "covering": 1}, system)
        self.path, self.coverings = file.path, system.coverings
        self._rules = file.text("where_", file.defined | file.read)

    def text(self, terms: list[str]) -> str:
        return self._rules + "".join(
            f"where_covering({name}). where_selected({name}) :- selected({term}).\n"
            for name, term in zip(map(facts.quoted, self.coverings), terms, strict=True)
        )

    def allows(self, selection: int) -> bool:
        return bool(self._program.answers(selection, [], 1))

    @cached_property
    def _program(self) -> Program:
        terms = facts.numerals(len(self.coverings))
        return Program(CHOICE + self.text(terms), terms, [], self.path)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_program"}


class Custom(Criterion):
    """A criterion whose views an ASP program defines. `text` is that program with its facts."""

    def __init__(self, system: Source, target: Target) -> None:
        assert isinstance(system, System)
        super().__init__(system, target)
        file = UserFile(target.keep, facts.ARITIES, system)
        wanted = {name for name, _ in file.read}
        if ("view", 2) not in file.defined:
            raise InputError(f"{file.path}: no rule defines view(Object, Value)")
        for rule in file.statements:
            if rule.ast_type == ast.ASTType.Rule and str(rule.head) == "#false":
                raise InputError(
                    f"{file.path}:{rule.location.begin.line}: a constraint leaves some selections "
                    "without views; to restrict the reducts, put it in a --where file"
                )
        if system.decision is None and wanted & {"class", "decision", "asked", "within", "meets"}:
            raise InputError(
                f"{file.path} reads the classes, so it needs a decision: name it with --decision"
            )
        self.terms = list(map(facts.quoted, system.coverings))
        value = "V" if target.only_class is None else facts.quoted(system.classes[target.only_class])
        self.rules = file.text("own_", file.defined) + f"view(X,{value}) :- own_view(X,{value}).\n"
        self.facts = facts.whole(system, target, wanted, named=True)
        self.text = self.rules + self.facts
        self._program = Program(CHOICE + self.text + "#project view/2.", self.terms, ["--project"], file.path)
        self._atoms = self._program.views()
        numbers = set(map(clingo.Number, range(1, len(system.objects) + 1)))
        for symbol, _ in self._atoms:
            if symbol.arguments[0] not in numbers:
                raise InputError(f"{file.path}: the first argument of {symbol} is not an object")
        self._reference = self._views(system.everything)
        for selection in (0, 1, system.everything >> 1):
            self._views(selection)

    def _views(self, selection: int) -> set[clingo.Symbol]:
        answers = self._program.answers(selection, self._atoms, 2)
        if len(answers) != 1:
            raise InputError(
                f"{self.target.keep}: the views are not determined by the selection: with "
                f"{{{', '.join(self.system.names(selection))}}} the program has "
                f"{'answer sets with different views' if answers else 'no answer set'}"
            )
        return set(answers[0])

    def _differences(self, selection: int) -> list[tuple[int, clingo.Symbol]]:
        pairs = (symbol.arguments for symbol in self._views(selection) ^ self._reference)
        return sorted(
            (x.number - 1, value) for x, value in pairs if self.target.only_object in (None, x.number - 1)
        )

    def changed(self, selection: int) -> int:
        return len({x for x, _ in self._differences(selection)})

    def preserves(self, selection: int) -> bool:
        return self.changed(selection) <= self.target.tolerance

    def witness(self, selection: int) -> Witness | None:
        if self.preserves(selection):
            return None
        x, value = first = self._differences(selection)[0]
        others = bits.members(self.system.everything & ~selection)
        mend = bits.mask(c for c in others if first not in self._differences(selection | 1 << c))
        return Witness(x, mend, value=value.string if value.type == clingo.SymbolType.String else str(value))
