"""Phones, tablets, themes and paper."""

import io
from itertools import pairwise

import pytest
from pypdf import PdfReader

from tests.report.charts import chart, scan_of
from tests.report.page.looking import address, focused, in_sight
from tests.report.page.ward import APIXABAN, HIGH, IDS

PHONE, TABLET = (360, 640), (768, 1024)
TABS = ("overview", "audit", "changes", "patients")
FITS = "document.documentElement.scrollWidth <= innerWidth"
# The lowest WCAG contrast of any text on show against what is behind it.
LEAST_CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(value => value / 255)
    .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    .reduce((sum, value, place) => sum + value * [0.2126, 0.7152, 0.0722][place], 0.05);
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
  };
  const hasText = node => [...node.childNodes].some(child => child.data?.trim());
  return Math.min(...[...document.querySelectorAll("body *")]
    .filter(node => node.checkVisibility() && hasText(node))
    .map(node => light(getComputedStyle(node).color) / light(behind(node)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.mark.parametrize("size", [PHONE, TABLET])
def test_no_tab_is_wider_than_the_screen(visit, size):
    page = visit("overview", size=size)
    for tab in TABS:
        page.click(f"#tabs [data-tab={tab}]")
        assert page.evaluate(FITS), tab
    page.fill("#query", "onerror")
    assert page.evaluate(FITS)


def test_a_phone_shows_every_column_of_the_audit(visit):
    page = visit("audit", size=PHONE)
    for cell in ("#groups [data-label='Pasted back']", "#outdated [data-label='What came back']"):
        box = page.locator(cell).first.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE[0]


def test_a_phones_sheet_leaves_its_line_in_sight_and_closes(visit):
    page = visit("patients", size=PHONE)
    for _ in range(3):
        page.click("#next")
        assert in_sight(page, ".selected") and in_sight(page, "#detail .reason")
    page.locator("#notes .line").last.press("Enter")
    assert in_sight(page, ".selected")
    page.get_by_role("button", name="Close").click()
    assert page.is_hidden("#detail") and "line" not in address(page)
    assert focused(page) == "Went home."


@pytest.mark.parametrize("days", [6, 45])
def test_dates_never_overlap(visit, write_report, days):
    page = visit("overview", write_report(scan_of(chart(*[HIGH] * days))))
    for width in (320, 680, 768, 1100):
        page.set_viewport_size({"width": width, "height": 800})
        boxes = page.locator(".tick:visible").evaluate_all(
            "ticks => ticks.map(tick => tick.getBoundingClientRect().toJSON())"
        )
        assert len(boxes) > 1 and page.evaluate(FITS)
        assert all(one["right"] < other["left"] for one, other in pairwise(boxes)), width


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_themes(visit, scheme):
    page = visit("patients", media={"color_scheme": scheme})
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 50) == (scheme == "dark")
    page.keyboard.type("jj")
    for tab in TABS:
        page.click(f"#tabs [data-tab={tab}]")
        assert page.evaluate(LEAST_CONTRAST) >= 4.5, tab


def test_verdicts_and_bars_differ_in_forced_colours(visit):
    page = visit("patients", media={"forced_colors": "active"})
    look = "n => [getComputedStyle(n, '::before').content, getComputedStyle(n).textDecorationStyle]"
    verdicts = ("copied", "paraphrase", "changed", "dropped")
    looks = [page.locator(f"#notes .line.{verdict}").first.evaluate(look) for verdict in verdicts]
    assert [len(set(features)) for features in zip(*looks, strict=True)] == [4, 4]
    fills = page.locator(".overall .fill").evaluate_all(
        "fills => fills.map(fill => getComputedStyle(fill).background)"
    )
    assert len(set(fills)) == len(fills) == 5


def test_paper_has_every_tab_and_the_patient_on_each_page_of_the_chart(visit, write_report):
    long_note = "\n".join(f"Finding number {number}." for number in range(150))
    plan = "PLAN:\n- Daily weights"
    charts = (chart(f"{plan}\n- {APIXABAN}", f"{long_note}\n{plan}", patient=p) for p in IDS[:12])
    page = visit("audit", write_report(scan_of(*charts), sample_patients=12), patient="mrn05")
    pages = [" ".join(p.extract_text().split()) for p in PdfReader(io.BytesIO(page.pdf())).pages]
    start = next(place for place, text in enumerate(pages) if "What changed" in text)
    assert "repeats earlier text" in pages[0] and "Copy-forward by author" in pages[start - 1]
    for view in ("What changed", "Notes"):
        headed = [text for text in pages[start:] if f"Patient mrn05 · {view}" in text]
        assert len(headed) > 2 and "Finding number 149." in "".join(headed)
    assert all("Patient mrn05 ·" in text for text in pages[start:])
