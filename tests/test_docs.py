"""A setting, command or hook that the manual leaves out fails the build. So does a dead link."""

import re
from pathlib import Path

import pytest

from decisionbox_dagster import hooks
from decisionbox_dagster.settings import Settings
from decisionbox_providers.secrets import SECRET_PROVIDERS
from tests.cli.surface import promises

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
FUNCTIONS = [name for name in vars(hooks) if name.startswith("register_")]


def page(name):
    return PAGES[ROOT / "docs" / f"{name}.md"]


def missing(names, text):
    return sorted(name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", text))


def test_each_setting_is_documented():
    assert missing(map(str.upper, Settings.model_fields), page("configuration")) == []
    fields = {name for each in SECRET_PROVIDERS.values() for name in each.config.model_fields}
    # These three come from the other settings.
    fields -= {"mongodb_uri", "mongodb_db", "key_file"}
    assert missing((f"SECRET_{name.upper()}" for name in fields), page("secrets")) == []


def test_each_variable_that_the_code_reads_itself_is_documented():
    read = re.compile(r"""(?:os\.environ\.get\(|os\.getenv\(|os\.environ\[|envvar=)"([A-Z_]+)""")
    sources = [
        path
        for folder in ("decisionbox_dagster", "providers", "ui")
        for path in (ROOT / folder).rglob("*.py")
    ]
    names = {name for path in sources for name in read.findall(path.read_text())}
    assert "API_URL" in names
    assert missing(names, MANUAL) == []


def test_each_command_and_flag_is_documented():
    lines = list(promises())
    assert missing({line.split(" | ")[0].split()[-1] for line in lines}, page("cli")) == []
    assert missing({flag for line in lines for flag in re.findall(r"--[\w-]+", line)}, MANUAL) == []


def test_each_hook_has_a_section():
    assert len(hooks.HOOKS) == len(FUNCTIONS) == 9
    for hook in hooks.HOOKS:
        assert f"\n## {hook.kind.lower()}\n" in page("plugins").lower()


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_hook_is_documented_and_called_by_a_test(function):
    assert f"`{function}(" in page("plugins")
    assert any(f"hooks.{function}(" in file.read_text() for file in ROOT.glob("tests/**/test_*.py"))


def test_each_link_leads_somewhere():
    def anchors(text):
        headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)}

    dead = []
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or anchor not in anchors(PAGES.get(target, "")):
                dead.append(f"{path.name}: {file}#{anchor}")
    assert dead == []


def test_the_readme_lists_each_page():
    readme = PAGES[ROOT / "README.md"]
    assert [
        path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in readme
    ] == []
