"""The pages in a real Chromium, found on PATH or in $CHROMIUM."""

import math
import os
import re
import shutil

import pytest

from conjcheck.report import write_reports
from tests.conjcheck.harness import support
from tests.conjcheck.report import samples

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

MANY = [samples.typical(), samples.run({f"f{i}.mean": samples.operation("pass") for i in range(5)}, "other")]


@pytest.fixture(scope="module")
def browser():
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{name}" for name in quiet])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report at a phone's width. Afterwards it must have logged nothing and asked for nothing."""
    page = browser.new_page(viewport={"width": 360, "height": 800})
    logged, requested = [], []
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", lambda error: logged.append(error))
    page.on("request", lambda request: requested.append(request.url))

    def opened(results):
        page.goto(write_reports(results, tmp_path)[0].as_uri())
        return page

    yield opened
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
    assert logged == []
    assert {address.partition("?")[0] for address in requested} == {(tmp_path / "report.html").as_uri()}


def test_filters(visit):
    page = visit(samples.typical())
    names = page.locator("tbody tr:visible td.name a")
    assert page.locator("tbody tr:visible").count() == 6
    page.locator(".filter label", has_text="wrong").click()
    assert names.all_inner_texts() == ["exponential-gamma.posterior"]
    assert page.locator(".entry:visible").count() == page.locator("figure:visible").count() == 1
    page.locator(".filter label", has_text="fragile").click()
    page.fill("[type=search]", "BETA")
    assert names.all_inner_texts() == ["beta.entropy"]
    assert not page.is_visible(".nothing")
    page.fill("[type=search]", "no such name")
    assert page.is_visible(".nothing")


def test_a_scoreboard_cell_leads_to_its_finding(visit):
    page = visit(MANY)
    page.locator(".filter label", has_text="wrong").click()
    assert page.locator(".matrix tbody tr:visible").count() == 1
    page.locator(".matrix a:visible").click()
    playwright.expect(page.get_by_text("n and sum(data) have changed places", exact=True)).to_be_visible()


@pytest.mark.parametrize("results", [samples.typical(), MANY], ids=["run", "many"])
def test_a_filter_finds_plain_titles_and_survives_a_reload(visit, results):
    page = visit(results)
    page.locator(".filter label", has_text="wrong").click()
    page.fill("[type=search]", "Exponential-gamma update")
    page.goto(
        page.evaluate("location.href")
    )  # as someone who was sent the address, for whom the browser has no form to restore
    page.reload()
    assert page.input_value("[type=search]") == "Exponential-gamma update"
    assert page.is_checked("[value=wrong]")
    assert page.locator("tr[data-verdicts]:visible").count() == 1
    assert page.locator(".entry .title:visible").all_inner_texts() == [
        "Posterior update: exponential data, gamma prior"
    ]


@pytest.mark.parametrize("results", [samples.typical(), MANY], ids=["run", "many"])
def test_a_finding_has_a_link_and_a_bug_report(visit, results):
    page = visit(results)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    finding = page.locator("details[id$='exponential-gamma.posterior']")
    link = finding.locator(".actions a").evaluate("link => link.href")
    page.goto(link.replace("#", "?verdicts=pass#"))  # a filter that would hide it
    playwright.expect(finding.locator(".body")).to_be_visible()
    finding.get_by_text("Copy a bug report").click()
    playwright.expect(finding.get_by_text("Copied")).to_be_visible()
    report = page.evaluate("navigator.clipboard.readText()")
    for fact in (
        "mylib 1.2",
        "data = [10.0, 12.0, 8.0]",
        'Expected: {"shape": 5.0',
        'Got: {"shape": 32.0',
        "precision",
    ):
        assert fact in report


@pytest.mark.parametrize(
    ("function", "axis"),
    [
        (lambda params, x: 1 - math.exp(-params.rate * max(x, 0)), "odds below x"),
        (lambda params, x: -math.expm1(-params.rate * max(x, 0)) * (1 - 1e-6 * (200 < params.rate < 900)), "rate"),
    ],
    ids=["cancels", "in a band"],
)
def test_the_plot_falls_as_far_as_the_text_says(visit, function, axis):
    page = visit(support.run(support.adapter_of({"exponential.cdf": function}), sweep=128))
    finding = page.locator("details[id='exponential.cdf']")
    finding.evaluate("fold => fold.open = true")
    said = float(re.search(r"down to ([\d.]+) correct digits", finding.inner_text())[1])
    plot = finding.locator("figure", has_text="Correct digits along")
    assert plot.locator("figcaption b").inner_text().endswith(axis)
    ticks = {tick.text_content(): float(tick.get_attribute("y")) for tick in plot.locator(".y text").all()}
    box = plot.locator(".dots").evaluate("dots => { const b = dots.getBBox(); return [b.y + b.height, b.y]; }")
    lowest, highest = (16 * (y - ticks["0"]) / (ticks["16"] - ticks["0"]) for y in box)
    assert lowest == pytest.approx(said, abs=0.1)
    assert highest > 14


def test_a_phone_shows_how_many_operations_are_wrong(visit):
    playwright.expect(visit(MANY).locator(".ranking").get_by_text("1 wrong")).to_be_visible()


def test_formulas_are_typeset(visit):
    top, bottom = (box.bounding_box() for box in visit(samples.typical_audit()).locator("#right mfrac mi").all())
    assert top["y"] + top["height"] <= bottom["y"]


@pytest.mark.parametrize(
    "results",
    [samples.marked_up_run(), samples.marked_up_audit(), [samples.marked_up_run("1"), samples.marked_up_run("2")]],
    ids=["run", "audit", "many"],
)
def test_markup_in_a_name_stays_text(visit, results):
    page = visit(results)
    assert page.locator("img, [onerror], [onclick], math [href]").count() == 0
    assert page.locator("script").count() == 1
    assert '<img src=x onerror="document.title=1"></script><b>' in page.inner_text("body")
