"""A hook that the manual or the tests leave out fails the build."""

from pathlib import Path

import pytest

from decisionbox_dagster import hooks

TESTS = Path(__file__).parent
MANUAL = (TESTS.parent / "docs" / "plugins.md").read_text()
FUNCTIONS = [name for name in vars(hooks) if name.startswith("register_")]


def test_each_hook_has_a_section():
    assert len(hooks.HOOKS) == len(FUNCTIONS) == 9
    for hook in hooks.HOOKS:
        assert f"\n## {hook.kind.lower()}\n" in MANUAL.lower()


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_function_is_documented_and_called_by_a_test(function):
    assert f"`{function}(" in MANUAL
    assert any(f"hooks.{function}(" in file.read_text() for file in TESTS.rglob("test_*.py"))
