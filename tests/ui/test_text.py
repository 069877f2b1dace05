"""Text from data or from a model stays text."""

import re

import pytest

from decisionbox_ui.parts.editor import previewed
from decisionbox_ui.wording import plain
from tests.knowledge.fixtures import indexed
from tests.ui.reader import unescaped
from tests.ui.stored import save_findings

HOSTILE = " <b>bold</b> ![pixel](http://127.0.0.1/pixel.png) from $5 to $9 :red[alarm]"
LIVE = re.compile(r"<b>|!\[pixel|://|(?<!\\)\$5|:red\[alarm")


def test_no_page_reads_stored_text_as_markdown_or_html(reader, store, shop):
    indexed(store, shop)
    store.projects.update(shop.id, name=f"shop{HOSTILE}", description=HOSTILE)
    store.api_keys.create(HOSTILE, "viewer")
    showing = set()
    for page in reader.visit_every_page(save_findings(store, shop, HOSTILE)):
        assert reader.errors == [], page
        assert [text for text in reader.markdown if "pixel" in text and LIVE.search(text)] == []
        assert not any(each.allow_html for each in reader.app.markdown), page
        assert not reader.app.json, page
        if HOSTILE.strip() in reader.text:
            showing.add(page.split()[0])
    assert showing >= {"overview", "findings", "finding", "actions", "search", "run", "audit"}


@pytest.mark.parametrize(
    "text", [HOSTILE.strip(), "# a_b_c *d* `e`", "www.a.example b@a.example", r":smile: \$ &amp;"]
)
def test_plain_keeps_every_character_and_leaves_none_active(text):
    assert unescaped(plain(text)) == text
    assert not re.search(r"[<!\[$#_*`&:@]", re.sub(r"\\.", "", plain(text)))
    assert not re.search(r"://|www\.|\w@\w|:smile:", plain(text).replace("\\", ""))


def test_a_prompts_preview_keeps_its_structure_and_nothing_else():
    heading, item = previewed(f"## Goals\n- **Keep** them{HOSTILE}").splitlines()
    assert heading == "## Goals"
    assert item.startswith("- **Keep** them")
    assert not LIVE.search(item)
