"""Turning parameters, as typed, into keyword arguments for `Bot.setup`."""

from __future__ import annotations

import contextlib
import enum
import inspect
import json
import numbers
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from uno_engine import Rules
from uno_engine.spelling import did_you_mean
from uno_sdk.bot import Bot, overrides
from uno_sdk.errors import BotError
from uno_sdk.instance import BotFactory, BotInstance

_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number. For fractions, write its default with a point, as in 2.0",
    float: "a number",
    dict: 'a table, such as {"a": 1}',
    **dict.fromkeys([list, tuple, set, frozenset], "a list, such as [1, 2]"),
}
CONCURRENCY, MOST_CONCURRENCY = "concurrency", 256
"""The parameter that any bot takes, whether or not its `setup` declares it, and its limit."""
_ANNOTATED = {kind.__name__: kind for kind in (bool, int, float, str)}


def read_params(
    bot_class: type[Bot], texts: Mapping[str, str], tries: bool = True
) -> dict[str, object]:
    """Return the texts as values of the types that `setup` declares. Raises BotError.

    With `tries`, `setup` is called once, to check the parameters that it does not declare by name.
    """
    declared = list(inspect.signature(bot_class.setup).parameters.values())[1:]
    named = {p.name: p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = overrides(bot_class, "setup") and any(p.kind is p.VAR_KEYWORD for p in declared)
    if CONCURRENCY not in named and (bot_class.concurrency or not takes_any):
        texts = {name: text for name, text in texts.items() if name != CONCURRENCY}
    for name in texts:
        if name not in named and not takes_any:
            hint = "" if named else " Declare it, as in: def setup(self, depth=2)."
            raise BotError(did_you_mean("parameter", name, named) + hint)
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in texts:
            raise BotError(f"setup needs {name}. Give it a default, or --param NAME.{name}=VALUE.")
    values = {name: _read_value(name, text, named.get(name)) for name, text in texts.items()}
    if tries and values.keys() - named.keys():
        _try_setup(bot_class, values, {name: values[name] for name in values.keys() & named.keys()})
    return values


def read_concurrency(given: object) -> int:
    """Return a bot's concurrency, given as a number or as text. Raises BotError."""
    if not (re.fullmatch(r"[0-9]{1,9}", str(given)) and 1 <= int(str(given)) <= MOST_CONCURRENCY):
        raise BotError(
            f"concurrency must be a whole number from 1 to {MOST_CONCURRENCY}, not {given!r}."
        )
    return int(str(given))


def concurrency_of(factory: BotFactory, texts: Mapping[str, str]) -> int:
    """Return the concurrency that the class or the parameters declare, or 0. Raises BotError."""
    declared: object = factory.bot_class.concurrency
    if declared or CONCURRENCY not in factory.params:  # Otherwise it means something to `setup`.
        declared = texts.get(CONCURRENCY, declared)
    return 0 if declared is None else read_concurrency(declared)


def defaults_of(bot_class: type[Bot]) -> dict[str, str]:
    """Return, as JSON, the defaults that are numbers or bools, from which `tune` takes their types.

    A parameter that takes text gets an empty string, since its default may be a secret.
    """
    defaults = {}
    for parameter in list(inspect.signature(bot_class.setup).parameters.values())[1:]:
        kind = _type_of(parameter)
        if kind in (bool, int, float) and isinstance(parameter.default, int | float):
            defaults[parameter.name] = json.dumps(kind(parameter.default))
        elif kind and issubclass(kind, str | PurePath):
            defaults[parameter.name] = '""'
    return defaults


def _type_of(parameter: inspect.Parameter | None) -> type | None:
    """Return the default's type, or the annotation if it has none or is `rate: float = 1`."""
    if parameter is None:
        return None
    annotation = parameter.annotation
    written = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    annotated = _ANNOTATED.get(re.sub(r"^(typing\.)?Optional\[|\]$| \| None$", "", written))
    if parameter.default is parameter.empty or parameter.default is None:
        return annotated
    kind = type(parameter.default)
    return float if kind is int and annotated is float else kind


def _read_value(name: str, text: str, parameter: inspect.Parameter | None) -> object:
    if text == "null" and parameter and parameter.default is None:
        return None
    kind: Any = _type_of(parameter)
    if kind is str:
        return text
    value: Any = text
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(text.lower() if kind is bool else text)
    if kind is None:
        return value
    with contextlib.suppress(ValueError, TypeError, ArithmeticError):
        if issubclass(kind, enum.Enum):
            return kind.__members__[text] if text in kind.__members__ else kind(value)
        if issubclass(kind, PurePath | numbers.Number) and kind not in (bool, int):
            return kind(text)
        whole = type(value) in (int, float) and value == int(value)
        fits = {bool: value in (True, False), int: whole, dict: isinstance(value, dict)}
        if kind in _KINDS and fits.get(kind, isinstance(value, list)):
            return kind(value)
    if not issubclass(kind, (*_KINDS, enum.Enum, numbers.Number)):
        return value  # Text cannot be converted to this type, so `setup` gets it as it is.
    wanted, _, advice = _KINDS.get(kind, f"a {kind.__name__}").partition(". ")
    raise BotError(f"parameter {name} must be {wanted}, not {text!r}.{advice and f' {advice}.'}")


def _try_setup(bot_class: type[Bot], values: dict[str, object], named: dict[str, object]) -> None:
    """Call `setup` once before any match, since only it can check its `**keywords`."""

    def failure(params: dict[str, object]) -> Exception | None:
        try:
            BotInstance(BotFactory(bot_class, params), 0, 2, Rules.preset(), 0).bot()
        except Exception as error:
            return error
        return None

    if (error := failure(values)) and not failure(named):
        raise BotError(f"setup refuses its parameters: {type(error).__name__}: {error}")
