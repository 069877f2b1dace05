"""Failures that are for the user to mend."""

from pydantic import ValidationError


class UserError(Exception):
    """Its message is one line that names the cause, and holds no credential."""


class NotFound(UserError):
    pass


class Conflict(UserError):
    """The request is sound, and the present state does not allow it."""


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def first_problem(error: ValidationError) -> str:
    """Where the first fault is, and what it is. The value, which may be secret, is left out."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {message}" if place else message
