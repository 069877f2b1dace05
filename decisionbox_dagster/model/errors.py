"""Failures that are for the user to mend."""


class UserError(Exception):
    """Its message is one line that names the cause, and holds no credential."""


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__
