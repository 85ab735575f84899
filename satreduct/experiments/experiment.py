"""What `compare` is given: tables, and perhaps an experiment's TOML file of `tables` and keywords."""

import glob
import os
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from satreduct import plugins
from satreduct.criteria.options import constants
from satreduct.errors import InputError
from satreduct.experiments.options import CompareOptions, accepted
from satreduct.flags import among
from satreduct.reading import text
from satreduct.reading.options import several
from satreduct.reading.source import contents

_FILES = ("sets_file", "costs", "checkpoint")
_CODE = ("keep", "methods", "method", "classifiers")
_MOST_LEVELS = 20
_TOO_DEEP = f"the values are nested too deeply; the limit is {_MOST_LEVELS} levels"


def path_of(table: object) -> str | None:
    return os.fsdecode(table) if isinstance(table, str | os.PathLike) else None


def is_file(table: object) -> bool:
    return (path_of(table) or "").lower().endswith(".toml")


def expanded(tables: Any, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tables by name and the keywords, with those of any experiment's file. What is given prevails."""
    listed = list(tables) if isinstance(tables, list | tuple) else [tables]
    files, others = [*filter(is_file, listed)], [table for table in listed if not is_file(table)]
    if not files:
        return _named(tables), dict(options)
    if len(files) > 1:
        raise InputError("run one experiment's file at a time")
    path = os.fsdecode(files[0])
    try:
        own, keywords = _read(path)
    except ValueError as error:  # ours, or one of tomllib
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}") from None
    given = accepted(options, CompareOptions) | {key: None for key in options if options[key] is None}
    fixed = {*given, *constants(given.get("const"))}
    swept = {key: values for key, values in keywords.pop("sweep", {}).items() if key not in fixed}
    swept |= given.pop("sweep", None) or {}
    keywords = {key: value for key, value in keywords.items() if key not in swept}
    if "const" in keywords:
        keywords["const"] = {k: value for k, value in constants(keywords["const"]).items() if k not in swept}
    if swept:
        given["sweep"] = swept
    return _named(others or own), {"unmarked": "last"} | keywords | given


def _named(tables: Any) -> dict[str, Any]:
    """A file goes by its stem, or by its path where two stems are alike; other data goes by its place."""
    if not isinstance(tables, Mapping):
        single = isinstance(tables, str) or hasattr(tables, "shape") or not hasattr(tables, "__iter__")
        given = [tables] if single or hasattr(tables, "read") else list(tables)
        paths = list(map(path_of, given))
        stems = Counter(Path(path).stem for path in paths if path)
        names = [path and (Path(path).stem if stems[Path(path).stem] == 1 else path) for path in paths]
        tables = {names[place] or f"table {place + 1}": table for place, table in enumerate(given)}
    if not tables:
        raise InputError("there is no table to compare")
    return {str(name): table for name, table in tables.items()}


def _read(path: str) -> tuple[Any, dict[str, Any]]:
    keywords = tomllib.loads(text.decode(contents(path)[0], "utf-8-sig")[0].decode())
    if _depth(keywords) > _MOST_LEVELS:
        raise InputError(_TOO_DEEP)
    if objects := keywords.keys() & {"executor", "watch"}:
        raise InputError(f"{min(objects)} takes a Python object, so it cannot be in a file")

    def beside(name: Any) -> str:
        if not isinstance(name, str):
            raise InputError(f"expected the path of a file, not {name!r}")
        return os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))

    tables = keywords.pop("tables", [])
    if isinstance(tables, Mapping):
        if misplaced := among(tables, CompareOptions):
            raise InputError(f"{min(misplaced)} stands under [tables]; move it above the first heading")
        tables = {name: beside(table) for name, table in tables.items()}
    else:
        tables = [found for table in several(tables) for found in _matches(beside(table))]
    return tables, accepted(_moved(keywords, beside), CompareOptions)


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _matches(pattern: str) -> list[str]:
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]


def _moved(keywords: Any, move: Callable[[Any], str]) -> Any:
    """The keywords with each path of a file moved."""

    def code(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {
                k: _moved(one, move) if isinstance(one, Mapping) else code(one) for k, one in value.items()
            }
        if isinstance(value, list):
            return list(map(code, value))
        if file := plugins.file_of(value):
            return move(file) + value.removeprefix(file)
        return move(value) if isinstance(value, str) and value.lower().endswith(".lp") else value

    if not isinstance(keywords, Mapping):
        return keywords
    found = dict(keywords) | {key: code(keywords[key]) for key in _CODE if key in keywords}
    for key in found.keys() & _FILES:
        many = key == "sets_file" and isinstance(found[key], list)
        found[key] = list(map(move, found[key])) if many else move(found[key])
    if isinstance(found.get("by_table"), Mapping):
        found["by_table"] = {table: _moved(own, move) for table, own in found["by_table"].items()}
    return found


def files_of(keywords: Mapping[str, Any], tables: Mapping[str, Any]) -> Iterator[str]:
    """The files that a comparison reads, apart from its checkpoint."""
    paths: list[str] = []

    def note(path: str) -> str:
        paths.append(path)
        return path

    _moved({key: value for key, value in keywords.items() if key != "checkpoint"}, note)
    yield from filter(None, map(path_of, tables.values()))
    yield from {path.replace("{table}", table) for path in paths for table in tables}
