"""The command, waitress and a real browser with scripts turned off."""

import re
import shutil
import subprocess
import sys

import pytest

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def served(sample):
    """The address and password that `evidence serve` prints."""
    command = [sys.executable, "-m", "evidence", "serve", "--port", "0", "--token"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            yield address, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        yield browser.new_page(java_script_enabled=False, viewport={"width": 375, "height": 700})
        browser.close()


def test_logging_and_uploading_change_the_report(served, page, sample, tmp_path):
    address, password = served
    complaints, requested = [], []
    page.on("console", lambda message: complaints.append((message.type, message.text)))
    page.on("request", lambda request: requested.append(request.url))

    def shows(text):
        playwright.expect(page.locator("main")).to_contain_text(text, timeout=30_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.goto(address)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="typeface").click()
    shows("from 1 sample")

    page.locator("main").get_by_role("link", name="Log a study").click()
    page.get_by_label("Study", exact=True).fill("Exp <2>")
    page.get_by_label("n1", exact=True).focus()
    for number in ("40", "12.5", "4", "40", "9", "4"):
        page.keyboard.type(number)
        page.keyboard.press("Tab")
    page.get_by_label("SD 2").press("Enter")
    shows("Not saved yet")
    assert sample.report("typeface").samples == 1
    page.get_by_label("Your name").fill("Second coder")
    page.get_by_role("button", name="Save to the ledger").click()
    page.get_by_role("link", name="See the effect's report").click()
    shows("from 2 samples")
    shows("Exp <2>")

    file = tmp_path / "more.csv"
    file.write_text(
        "who;n1;mean1;sd1;n2;mean2;sd2\nExp 3;50;12,1;4;50;9,5;4\nExp 4;60;11;4;60;9;4\n"
    )
    page.locator("main").get_by_role("link", name="Upload a file").click()
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Show the preview").click()
    page.get_by_role("combobox", name="who #1").select_option("study")
    page.get_by_role("button", name="Check again").click()
    shows("2 results added")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See the effect's report").click()
    shows("from 4 samples")
    shows(sample.report("typeface").sentence)
    shows("Second coder")

    trail = page.get_by_alt_text("Evidence trail")
    trail.scroll_into_view_if_needed()
    playwright.expect(trail).not_to_have_js_property("naturalWidth", 0, timeout=30_000)
    assert [text for kind, text in complaints if kind == "error"] == []
    assert all(url.startswith(address) for url in requested)
