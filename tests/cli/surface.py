"""What scripts may rely on, as one line for each promise of the command line.

`python -m tests.cli.surface` adds to the snapshot, and never takes from it.
"""

from pathlib import Path

import click

from decisionbox_dagster.cli.main import decisionbox

SNAPSHOT = Path(__file__).with_name("surface.txt")


def promises(command=decisionbox, path="decisionbox"):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    needed = [each.opts[0] for each in command.params if each.required]
    yield f"{path} | needs only: {' '.join(needed) or 'nothing'}"
    for place, argument in enumerate(arguments, 1):
        yield f"{path} | argument {place} is {argument.name}"
    for option in (each for each in command.params if each not in arguments):
        for flag in [*option.opts, *option.secondary_opts]:
            yield f"{path} | {flag} {'is a switch' if option.is_flag else 'takes a value'}"
            yield from (
                f"{path} | {flag} may be {each}" for each in getattr(option.type, "choices", ())
            )
            yield from [f"{path} | {flag} reads {option.envvar}"] if option.envvar else []
    for name, inner in getattr(command, "commands", {}).items():
        yield from promises(inner, f"{path} {name}")


def recorded():
    return set(SNAPSHOT.read_text().splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted({*recorded(), *promises()})))
