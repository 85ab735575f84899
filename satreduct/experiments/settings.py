"""The options of each case: general ones, then a criterion's, then a table's, at each point of the sweep.

A parameter goes to the criteria and the methods that have it.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from satreduct import criteria
from satreduct.criteria.options import PARAMETERS, Typed, constants
from satreduct.errors import InputError, option, unknown
from satreduct.experiments.components import Component
from satreduct.experiments.design import Design
from satreduct.experiments.options import GROUPED, SWEPT, label, swept_value
from satreduct.flags import number_or_text

Values = dict[str, Any]

_OURS_TO_GIVE = {"keep", "seed", "cost", "const"}  # to a method


class Setting(NamedTuple):
    """A `point` of the sweep, with the `options` of the table and the criterion there.

    A method is given those of the `parameters` that it has.
    """

    point: dict[str, str]
    options: dict[str, Any]
    parameters: dict[str, Any]

    def __str__(self) -> str:
        return " ".join(f"{name.rstrip('_')}={text}" for name, text in self.point.items())


def check(design: Design) -> None:
    """Refuse a wrong value of a sweep, and what would have no effect."""
    methods = {name for method in design.methods for name in method.parameters} - _OURS_TO_GIVE
    for layer in (design.general, *design.by_table.values()):
        _check_layer(layer, design.keeps, methods)
        for name in sorted(SWEPT.intersection([*layer, *layer.get("sweep", ())]) - methods):
            if not any(_applies(design, name, keep) for keep in design.keeps):
                raise InputError(f"{option(name)} goes with none of these criteria")
    for keep in design.keeps:
        _check_layer(keep.options, [keep], methods)


def _check_layer(layer: Mapping[str, Any], keeps: list[Component], methods: set[str]) -> None:
    """Options for these criteria, where the `methods` have these parameters."""
    swept = layer.get("sweep", {})
    known = methods.union(*(keep.parameters for keep in keeps))
    for name in [*(swept.keys() - SWEPT), *constants(layer.get("const"))]:
        if name not in methods and not any(keep.takes(name) for keep in keeps):
            if name in swept:
                raise unknown("option to sweep", name, sorted(known | SWEPT))
            raise InputError(f"{option('const')}: none of these criteria and methods has {name!r}")
    for name in swept.keys() - SWEPT - methods:
        if all(name in constants(keep.options.get("const")) for keep in keeps if keep.takes(name)):
            raise InputError(f"{name} is swept, and each criterion that has it gives it a value of its own")
    for name in SWEPT.intersection(swept):
        if not any(_declares(keep, name) for keep in keeps):
            for value in swept[name]:
                swept_value(name, value)


def _declares(keep: Component, name: str) -> bool:
    """Whether this name is for the criterion's `const`. A definition may reuse an option's name."""
    return keep.takes(name) if name not in SWEPT else keep.kind == "definition" and name in keep.parameters


def _applies(design: Design, name: str, keep: Component) -> bool:
    """Whether an option means something under this criterion."""
    if name not in PARAMETERS:
        return name not in criteria.traits(keep.code.value).refused
    if keep.kind == "definition" and not any(name in other.parameters for other in design.keeps):
        return True  # It may be for the built-in criterion that the definition names.
    return keep.kind != "program" and name in keep.parameters


def _merged(design: Design, table: str, keep: Component) -> tuple[Values, Values, Values]:
    """The options, the constants, and the values of all that is swept."""
    options: Values = {}
    const: Values = {}
    swept: Values = {}
    for layer in (design.general, keep.options, design.by_table.get(table, {})):
        given = constants(layer.get("const"))
        options |= {key: layer[key] for key in layer if key not in ("sweep", "const", "methods")}
        const |= given
        swept = {key: swept[key] for key in swept if key not in layer and key not in given}
        swept |= layer.get("sweep", {})

    def matters(name: str) -> bool:
        if name == "draw":
            return bool(GROUPED.intersection([*options, *swept]))
        if _declares(keep, name) or any(method.takes(name) for method in design.methods_of(keep).values()):
            return True
        return name in SWEPT and (name in keep.options.get("sweep", ()) or _applies(design, name, keep))

    return options, const, {name: values for name, values in swept.items() if matters(name)}


def settings(design: Design, table: str, keep: Component) -> Iterator[Setting]:
    """The sweep of a method's own criterion counts too, since the method's answer changes with it."""
    options, const, swept = _merged(design, table, keep)
    whole = dict(swept)
    for home in filter(None, (method.home for method in design.methods_of(keep).values())):
        for name, values in _merged(design, table, home)[2].items():
            whole.setdefault(name, values)
    named = {*keep.options, *keep.options.get("sweep", ())}  # These reach it anyway, so that a mistake shows.
    for values in product(*whole.values()):
        point = dict(zip(whole, values, strict=True))
        # What may be an option, a constant of the criterion, or a parameter of a method.
        varied = {name: options[name] for name in PARAMETERS if name in options}
        varied |= {name: point[name] for name in swept}
        typed = const | {name: Typed(one) if isinstance(one, str) else one for name, one in varied.items()}
        numbers = {k: number_or_text(one) if isinstance(one, Typed) else one for k, one in typed.items()}
        declared = [name for name in typed if (_declares(keep, name) if name in varied else keep.takes(name))]
        found = {name: value for name, value in options.items() if name not in varied}
        found |= {name: swept_value(name, varied[name]) for name in SWEPT & varied.keys() - {*declared}}
        found = {name: found[name] for name in sorted(found) if name in named or _applies(design, name, keep)}
        if declared:  # A program reads a constant's text by rules of its own.
            found["const"] = {name: (typed if keep.kind == "program" else numbers)[name] for name in declared}
        yield Setting({name: label(value) for name, value in point.items()}, found, numbers)
