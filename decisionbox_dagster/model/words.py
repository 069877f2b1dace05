"""Matching a pack's word stems against names and values."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import inflection


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """`isRésilié_2` gives is, resilie, 2."""
    letters = unicodedata.normalize("NFKD", text)
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W\d_]+|\d+", inflection.underscore(bare).casefold()))


def mentions(text: str, stems: Iterable[str]) -> bool:
    """Whether a word of `text` starts with a stem. `late$` is the whole word, and not `latest`."""
    spaced = f" {' '.join(words(text))} "
    return any(start in spaced for start in map(_start, stems) if start.strip())


@lru_cache(maxsize=20_000)
def _start(stem: str) -> str:
    return f" {' '.join(words(stem))}{' ' * stem.endswith('$')}"
