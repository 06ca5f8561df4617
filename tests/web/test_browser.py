"""The command, waitress and a real browser with scripts turned off."""

import re
import shutil
import subprocess
import sys

import pytest

from evidence.report.figures import sheet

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


def sign_in(page, served):
    page.goto(served[0])
    page.get_by_label("Password").fill(served[1])
    page.keyboard.press("Enter")


def shows(page, text):
    """The page has this text, and fits the screen."""
    playwright.expect(page.locator("main")).to_contain_text(text, timeout=30_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_logging_and_uploading_change_the_report(served, page, sample, tmp_path):
    complaints, requested = [], []
    page.on("console", lambda message: complaints.append((message.type, message.text)))
    page.on("request", lambda request: requested.append(request.url))

    sign_in(page, served)
    page.get_by_role("link", name="typeface").click()
    shows(page, "from 1 sample")

    page.locator("main").get_by_role("link", name="Log a study").click()
    page.get_by_label("Study", exact=True).fill("Exp <2>")
    page.get_by_label("n1", exact=True).focus()
    for number in ("40", "12.5", "4", "40", "9", "4"):
        page.keyboard.type(number)
        page.keyboard.press("Tab")
    page.get_by_label("SD 2").press("Enter")
    shows(page, "Not saved yet")
    assert sample.report("typeface").samples == 1
    page.get_by_label("Your name").fill("Second coder")
    page.get_by_role("button", name="Save to the ledger").click()
    page.get_by_role("link", name="See the effect's report").click()
    shows(page, "from 2 samples")
    shows(page, "Exp <2>")

    file = tmp_path / "more.csv"
    file.write_text(
        "who;n1;mean1;sd1;n2;mean2;sd2\nExp 3;50;12,1;4;50;9,5;4\nExp 4;60;11;4;60;9;4\n"
    )
    page.locator("main").get_by_role("link", name="Upload a file").click()
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Show the preview").click()
    shows(page, "Which column names the studies?")
    page.get_by_role("button", name="Read it that way").click()
    shows(page, "2 results added")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See the effect's report").click()
    shows(page, "from 4 samples")
    shows(page, sample.report("typeface").sentence)
    shows(page, "Second coder")

    trail = page.get_by_alt_text("Evidence trail")
    trail.scroll_into_view_if_needed()
    playwright.expect(trail).not_to_have_js_property("naturalWidth", 0, timeout=30_000)
    assert [text for kind, text in complaints if kind == "error"] == []
    assert all(url.startswith(served[0]) for url in requested)


def test_an_effect_is_filtered_analysed_planned_and_downloaded(served, page, sample):
    effect, scope = "red-attraction-males", {"where": "date>=2012", "correction": "bic"}
    sign_in(page, served)
    page.get_by_role("link", name=effect).click()
    page.get_by_text("Filters, correction and date").click()
    page.get_by_label("Correction").select_option("bic")
    page.get_by_label("From date").fill("2012")
    page.keyboard.press("Enter")
    shows(page, sample.report(effect, **scope).sentence)

    page.get_by_role("link", name="Meta-analysis").click()
    page.get_by_text("Moderators, clusters and the model").click()
    page.get_by_label("Moderator", exact=True).fill("preregistered\ndate")
    page.get_by_label("Knapp-Hartung").check()
    page.get_by_role("button", name="Fit the model").click()
    shows(page, sample.meta(effect, knapp_hartung=True, **scope).sentence)
    shows(page, "Bubble plot of date")

    page.get_by_role("link", name="Plan", exact=True).click()
    page.get_by_text("The size, design and goal").click()
    page.get_by_label("d", exact=True).fill("0.3")
    page.keyboard.press("Enter")
    shows(page, sample.plan(effect, d=0.3, **scope).sentence)

    page.get_by_role("link", name="Downloads", exact=True).click()
    shows(page, "Documents")
    with page.expect_download() as download:
        page.get_by_role("link", name="The meta-analysis: R script").click()
    script = download.value.path().read_text()
    assert download.value.suggested_filename == f"{effect}-meta.R"
    assert [word for word in ("date>=2012", "knha", "preregistered") if word not in script] == []


def test_a_study_is_registered_marked_and_abandoned(served, page, sample):
    sign_in(page, served)
    page.get_by_role("link", name="File drawer").click()
    page.get_by_role("link", name="Register a study").click()
    page.get_by_label("Effect", exact=True).fill("precognition")
    page.get_by_label("Study", exact=True).fill("Exp 10")
    page.get_by_label("Your name").fill("Second coder")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="See the file drawer").click()
    shows(page, "1 planned")
    page.get_by_role("link", name="Abandon").click()
    page.get_by_label("Reason").fill("no room")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="See the file drawer").click()
    shows(page, "no room")

    page.get_by_role("link", name="Report", exact=True).click()
    page.get_by_role("link", name="Mark as unselected").click()
    page.get_by_label("Unselected").select_option("yes")
    page.get_by_label("Reason").fill("all were logged")
    page.keyboard.press("Enter")
    shows(page, "Done")
    assert sample.effect("precognition").unselected


def test_a_figures_text_can_be_read_on_a_phone(served, page):
    sign_in(page, served)
    page.get_by_role("link", name="brain-image").click()
    for _ in ("on the effect's page", "on its own"):
        shows(page, "Evidence trail")
        figure = page.locator("figure").first
        pixels_a_point = figure.locator("img").bounding_box()["width"] / sheet.WIDTH
        assert sheet.SMALL * pixels_a_point >= 10
        assert "Scroll" in figure.evaluate("f => getComputedStyle(f, '::before').content")
        assert figure.evaluate("f => (f.scrollLeft = 9999, f.scrollLeft)") > 300
        page.get_by_role("link", name=re.compile("Evidence trail: how|Back to")).click()
