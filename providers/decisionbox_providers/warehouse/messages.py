"""Drivers' messages, made fit to show."""

from collections.abc import Iterable

MAX_CHARACTERS = 600


def one_line(message: object, secrets: Iterable[str] = ()) -> str:
    text = str(message)
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    return " ".join(text.split())[:MAX_CHARACTERS]
