"""Reading JSON out of what a model wrote, and its items one by one."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

M = TypeVar("M", bound=BaseModel)

_THOUGHT = re.compile(r"<(think|thinking)>.*?(</\1>|\Z)", re.S | re.I)
# Some chat templates write the opening mark themselves.
_UP_TO_A_CLOSING_MARK = re.compile(r"\A.*</(think|thinking)>", re.S | re.I)
_OPENING = re.compile(r"[{\[]")
# Models put real line breaks inside the SQL's string.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_MOST_TRIES = 500


def without_thoughts(text: str) -> str:
    return _UP_TO_A_CLOSING_MARK.sub("", _THOUGHT.sub("", text)).strip()


def json_values(text: str) -> Iterator[Any]:
    """Each outermost object or array, in order, whatever prose or code fence is around it."""
    text, position = without_thoughts(text), 0
    for _ in range(_MOST_TRIES):
        if not (opening := _OPENING.search(text, position)):
            return
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
        else:
            yield value


def last_json(text: str) -> Any:
    """None if there is none."""
    return next(reversed(list(json_values(text))), None)


def listed(text: str, key: str, mark: str) -> list[Any] | None:
    """The items of `{key: [...]}`, of a bare array, or the loose objects that have `mark`.

    The last are what is left of a list with one broken item. None if there is no such answer.
    """
    values = list(json_values(text))
    for value in reversed(values):
        if isinstance(value, dict) and isinstance(value.get(key), list):
            return list(value[key])
    if loose := [value for value in values if isinstance(value, dict) and mark in value]:
        unread = without_thoughts(text).count(f'"{mark}"') - len(loose)
        return [*loose, *[None] * unread]
    arrays = [value for value in values if isinstance(value, list)]
    bare = [array for array in arrays if any(isinstance(i, dict) and mark in i for i in array)]
    return bare[-1] if bare else [] if values == [[]] and "{" not in text else None


def read_each(items: list[Any], kind: type[M]) -> tuple[list[M], int]:
    """Those that can be read, and how many cannot."""
    read = []
    for item in items:
        try:
            given = {name: value for name, value in item.items() if value is not None}
            read.append(kind.model_validate(given))
        except (ValidationError, AttributeError):
            continue
    return read, len(items) - len(read)


def _number(value: Any) -> float | None:
    found = re.search(r"(-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?)\s*(%?)", str(value))
    if not found or isinstance(value, bool | list | dict):
        return None
    number = float(found[1].replace(",", "")) / (100 if found[2] else 1)
    return number if abs(number) < 1e18 else None


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _whole_numbers(value: Any) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", str(value))]


# Such as "1,204" or "18%". What is no number at all reads as None.
LooseNumber = Annotated[float | None, BeforeValidator(_number)]
LooseTexts = Annotated[list[str], BeforeValidator(lambda value: [*map(str, _several(value))])]
LooseWholeNumbers = Annotated[list[int], BeforeValidator(_whole_numbers)]
