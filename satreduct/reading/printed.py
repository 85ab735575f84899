"""Sets of coverings as programs print them: in JSON, or in Python's notation."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from satreduct.errors import InputError

LABELS = ("name", "method", "label", "algorithm")  # of the field or column that names a set
_KEYS = ("reducts", "answers", "sets", "selection", "set")
_NESTED = re.compile(
    r"""\s*(\w+ *= *)?(\{\s*["'][^"'\n]*["']\s*:|[\[{(]\s*((frozen)?set\(|array\(|[\[{(]))"""
)


def is_nested(content: str) -> bool:
    """Whether a text opens as a dict does, or a collection of collections."""
    return bool(_NESTED.match(content))


def flat(names: object) -> object:
    if not isinstance(names, list) or not all(isinstance(name, str | int | float) for name in names):
        raise InputError("expected an array of names")
    return names


def arrays(content: str) -> Iterator[tuple[object, object]]:
    """Each set's name and what stands for it, in JSON, in JSON lines of objects, or as Python prints them."""
    lines = content.strip().split("\n")
    try:
        several = all(line.startswith("{") for line in lines)
        document: Any = list(map(json.loads, lines)) if several else json.loads(content)
    except (ValueError, RecursionError) as error:
        if (document := literal(content)) is None:
            raise InputError(f"this is not valid JSON, nor a Python list: {error}") from None
    for item in document if isinstance(document, list) else [document]:
        if not isinstance(item, dict):
            yield "", item
        elif key := next((key for key in _KEYS if isinstance(item.get(key), list)), ""):
            for one in item[key] if key.endswith("s") else [item]:
                fields = one if isinstance(one, dict) else {"set": one}
                name = next(filter(None, map(fields.get, LABELS)), "")
                yield name, fields.get("selection", fields.get("set"))
        elif item and all(isinstance(value, list) for value in item.values()):
            for name, value in item.items():  # under a name stands one set, or several
                sets = value if value and isinstance(value[0], list) else [value]
                yield from ((name, one) for one in sets)
        else:
            raise InputError('expected an array of sets, or an object with "reducts", "sets" or "selection"')


def literal(text: str) -> Any:
    """Python's sets, tuples and lists, all as lists, or None. The text is parsed and never run."""

    def value(node: ast.AST | None) -> Any:
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return list(map(value, node.elts))
        if isinstance(node, ast.Dict):
            return {str(value(key)): value(one) for key, one in zip(node.keys, node.values, strict=True)}
        if isinstance(node, ast.Call):  # set(), frozenset({...}), np.str_(...)
            return value(node.args[0]) if node.args else []
        if isinstance(node, ast.Name):
            return node.id
        return node.value if isinstance(node, ast.Constant) else None

    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return value(ast.parse(re.sub(r"^\w+ *= *", "", text.strip()), mode="eval").body)
    return None
