"""Chromium against the real stack, from an empty install to a run that honours a dislike."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.shop import write_shop
from tests.stack import PATIENCE_SECONDS, running_stack

pytestmark = pytest.mark.slow

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# The planted region's name, which would be an image, bold and maths if it were read as markup.
REGION = "Nordics ![x](/x.png) <b>$5 to $9</b>"


@pytest.fixture
def page():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if program is None:
        pytest.skip("Chromium is not installed: apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        opened = browser.new_page(viewport={"width": 1440, "height": 900})
        opened.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        yield opened
        browser.close()


def settle(page):
    """Until the script has ended, parts of the page before may still be there."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click(page, name, role="button"):
    settle(page)
    page.get_by_role(role, name=re.compile(rf"\b{name}$")).click()


def watch_run(page):
    """From the run's start to its findings, with no reload between."""
    expect(page.get_by_role("heading", name="Discovery run")).to_be_visible()
    feed = page.locator(".st-key-card-feed")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(feed).to_contain_text(re.compile(r"Proposed \d+ action"))
    click(page, "See the findings")
    expect(page.get_by_role("heading", name="Findings", exact=True)).to_be_visible()
    settle(page)


def test_from_an_upload_to_a_second_run_that_honours_a_dislike(page, tmp_path):
    orders = write_shop(tmp_path / "files") / "orders.csv"
    orders.write_text(orders.read_text().replace("Nordics", REGION))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    planted = page.get_by_role("link", name=REGION)

    with running_stack(tmp_path) as stack:
        page.goto(stack.dashboard_url)
        page.locator("input[type=file]").set_input_files(orders)
        click(page, "Run discovery")
        watch_run(page)
        first_findings = page.url

        planted.click()
        expect(page.get_by_role("heading", name=REGION, level=1)).to_be_visible()
        chart = page.locator(".st-key-card-evidence").get_by_test_id("stVegaLiteChart")
        expect(chart.locator(".mark-rect path")).to_have_count(4)
        expect(chart).to_contain_text("Iberia")
        expect(page.get_by_test_id("stMain").locator("img, b, .katex")).to_have_count(0)

        settle(page)
        page.get_by_role("button", name="Dislike").click()
        page.get_by_label("What is wrong with it?").fill("We know this")
        click(page, "Send")
        expect(page.get_by_text("Comment: We know this")).to_be_visible()

        click(page, "Overview", "link")
        click(page, "Run discovery")
        click(page, "Start")
        watch_run(page)
        expect(page.get_by_text(re.compile(r"^Findings \(\d+\)$"))).to_be_visible()
        assert page.url != first_findings
        assert planted.count() == 0

        # The first run's link still holds, in a new session.
        page.goto(first_findings)
        expect(planted).to_be_visible()
        expect(page.get_by_text("Disliked")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Spreadsheet (CSV)").click()
        assert "Nordics" in download.value.path().read_text("utf-8-sig")
        assert "Traceback" not in stack.log("dashboard")

    fetched = [url for url in requested if url.startswith("http")]
    assert all(url.startswith(stack.dashboard_url) and "x.png" not in url for url in fetched)
