"""Filling prompts, and marking what came from the warehouse."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files

_VARIABLE = re.compile(r"\{\{([A-Z_]+)(?::([^{}\n]+))?\}\}")


def fill(
    template: str, variables: Mapping[str, object], table: Callable[[str], str] | None = None
) -> str:
    """In one pass, so that a value which looks like a variable stays text."""

    def value(found: re.Match[str]) -> str:
        name, argument = found.groups()
        if argument:
            return table(argument.strip()) if table and name == "REF" else found[0]
        return str(variables.get(name, found[0]))

    return re.sub(r"\n{3,}", "\n\n", _VARIABLE.sub(value, template)).strip()


@cache
def built_in(name: str) -> str:
    """One of the prompts that belong to the code, and not to a pack."""
    return files(__package__).joinpath("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def as_data(text: str) -> str:
    """Between marks that nothing inside can close."""
    return f"<data>\n{re.sub(r'(?i)<(?=[ /]*data)', '&lt;', text)}\n</data>"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
