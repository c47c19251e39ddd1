"""Outcomes, from events to the page."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from web.pages import failing, press, visiting
from web.serving import get, served

from graphrec.tables import utc_now

VARIANT = "<i>new</i>"


def visits():
    """Forty users see two accounts, on one of two days. Of 20 with each label, 2 or 16 click the first."""
    for number in range(40):
        label, clicks = ("home", number < 2) if number < 20 else (VARIANT, number < 36)
        at = utc_now() - timedelta(days=10 * (number % 2), minutes=1)
        seen = {"user": f"smith{number:02}", "label": label, "at": at.isoformat()}
        yield seen | {"type": "shown", "other": "cy", "position": 1, "clicked": clicks}
        yield seen | {"type": "shown", "other": "dee", "position": 2}
        if number in (20, 21, 22, 23):
            yield {
                "type": "follow",
                "user": seen["user"],
                "other": "cy",
                "at": str(at + timedelta(seconds=9)),
            }


def test_the_page_compares_two_variants(page, api):
    page.goto("/")
    page.get_by_role("link", name="Outcomes").click()
    expect(page.locator(".notice")).to_contain_text("Nothing was shown")
    assert api.post("/api/events", json=list(visits())).is_success
    total = get(api, "outcomes")["total"]
    assert (total["impressions"], total["clicks"], total["follows"]) == (80, 18, 4)

    page.reload()
    expect(page.locator(".figures b")).to_have_text(["80", "18", "4"])
    for name, rates in (("home", ["5.0%", "0.0%"]), (VARIANT, ["40.0%", "10.0%"]), ("1", ["45.0%", "10.0%"])):
        row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True))
        expect(row.locator(".rate b")).to_have_text(rates)
        expect(row.locator(".rate small")).to_have_text([re.compile(r"^[\d.]+% to [\d.]+%$")] * 2)
    expect(page.locator(".comparisons")).to_contain_text(
        re.compile(r"Click rate: (higher, \+|lower, -)35\.0 points")
    )
    for measure, bands in (("Click rate", 4), ("Impressions", 0)):
        press(page, measure)
        expect(page.locator(".plot .band")).to_have_count(bands)
        assert "NaN" not in page.locator(".plot").inner_html()
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    with failing(page, "outcomes"):
        press(page, "7 days")
        expect(page.get_by_role("status")).to_contain_text("does not answer")
    press(page, "Try again")
    expect(page.locator(".figures b")).to_have_text(["40", "9", "2"])
    page.get_by_role("link", name=VARIANT).click()
    expect(page.locator(".figures b")).to_have_text(["20", "8", "2"])
    assert api.get("/api/outcomes?days=0").status_code == 422


def test_the_legend_switches_lines_and_counts_the_labels_that_it_lacks(browser, embedded):
    seen = {"type": "shown", "user": "ann"}
    embedded.record(
        [seen | {"other": f"u{n}", "label": f"box{box}"} for box in range(9) for n in range(9 - box)]
    )
    with served(embedded) as api, visiting(browser, api) as page:
        page.goto("/#page=outcomes")
        plot = page.get_by_role("img", name="Follow rate by day")
        expect(page.locator("figcaption li").last).to_have_text("and 3 labels in the table")
        for name, drawn in (
            ("box4", "box0, box1, box4"),
            ("box0", "box1, box4"),
            ("box1", "box4"),
            ("box4", "box4"),
        ):
            press(page, name)
            expect(plot).to_have_attribute("aria-label", f"Follow rate by day, for {drawn}")
        expect(plot.locator(".line-4")).to_have_count(1)


@pytest.fixture
def three_boxes(embedded):
    """Clicked: 2 of 20 in the most shown box, and 1 of 4 and 3 of 4 in the two variants."""
    embedded.record(
        {"type": "shown", "user": f"u{n}", "other": f"in-{days}", "label": label, "position": 1}
        | {"clicked": n < clicks, "at": str(utc_now() - timedelta(days))}
        for label, users, clicks, days in (("side", 20, 2, 1), (VARIANT, 4, 1, 10), ("b", 4, 3, 2))
        for n in range(users)
    )
    with served(embedded) as api:
        yield api


def test_the_api_compares_with_the_chosen_label(three_boxes):
    found = get(three_boxes, "outcomes", against="b")["comparisons"]
    assert [(each["label"], each["click_rate"]["value"]) for each in found] == [
        ("side", -0.65),
        (VARIANT, -0.5),
    ]
    refused = three_boxes.get("/api/outcomes?against=c")
    assert refused.status_code == 422 and f"`side`, `{VARIANT}`, `b`" in refused.json()["error"]


@pytest.mark.slow
def test_the_chosen_label_outlasts_a_reload_a_filter_and_a_period_without_it(browser, three_boxes):
    with visiting(browser, three_boxes) as page:
        picker, titles = page.get_by_label("Compare with"), page.locator(".comparisons h3")
        chosen = [f"side against {VARIANT}", f"b against {VARIANT}"]
        page.goto("/#page=outcomes")
        expect(titles).to_have_text([f"{VARIANT} against side", "b against side"])
        press(page.locator("figcaption"), "side")
        picker.focus()
        page.keyboard.press("ArrowDown")
        expect(titles).to_have_text(chosen)
        expect(page.locator(".comparisons li").last).to_contain_text("+50.0 points")
        expect(picker).to_be_focused()
        expect(page.get_by_role("button", name="side")).to_have_attribute("aria-pressed", "false")
        page.reload()
        expect(titles).to_have_text(chosen)
        expect(picker).to_have_value(VARIANT)

        page.get_by_role("link", name="side").click()
        expect(page.locator(".figures b")).to_have_text(["20", "2", "0"])
        expect(picker).to_be_hidden()
        page.get_by_role("link", name="side only").click()
        expect(titles).to_have_text(chosen)

        for step in (lambda: press(page, "7 days"), page.reload):
            step()
            expect(titles).to_have_text(["b against side"])
            expect(page.locator(".against")).to_contain_text(f"“{VARIANT}” was not shown in this period")
        press(page, "30 days")
        expect(titles).to_have_text(chosen)


@pytest.mark.slow
def test_on_a_phone_the_tables_keep_their_counts(browser, three_boxes):
    with visiting(browser, three_boxes) as page:
        page.goto("/#page=outcomes")
        for width in (320, 375):
            page.set_viewport_size({"width": width, "height": 640})
            for name, counts in (("side", ["20", "2", "0"]), ("1", ["28", "6", "0"])):
                row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True))
                expect(row.locator("td:visible:not(.rate)")).to_have_text(counts)
                expect(row.locator(".rate b:visible")).to_have_count(2)
            assert page.locator("th, td, .report header").evaluate_all(
                """cells => cells.every((cell) => cell.getBoundingClientRect().right <= innerWidth
                    && cell.scrollWidth <= cell.clientWidth)"""
            )
