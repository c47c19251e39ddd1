"""The search box, the finder and the source switch, in headless Chromium."""

import pytest
from networks import follows, store, tagged
from playwright.sync_api import expect
from web.pages import press, visiting
from web.serving import served


def test_back_and_forward_restore_the_search_box(page):
    box = page.get_by_role("searchbox")
    page.goto("/")
    for query in ("golf", "chess"):
        box.fill(query)
        box.press("Enter")
        expect(page).to_have_title(f"{query} · graphrec")
    for step, query in ((page.go_back, "golf"), (page.go_back, ""), (page.go_forward, "golf")):
        step()
        expect(page).to_have_title(f"{query} · graphrec" if query else "graphrec")
        expect(box).to_have_value(query)


def test_an_arrow_or_a_tap_reopens_the_finder(page):
    finder, options = page.get_by_role("combobox"), page.get_by_role("option")
    page.goto("/")
    finder.fill("watson")
    expect(options).to_have_count(2)
    for reopen, selected in (
        (finder.click, ["false", "false"]),
        (lambda: finder.press("ArrowUp"), ["false", "true"]),
        (lambda: finder.press("ArrowDown"), ["true", "false"]),
    ):
        finder.press("Escape")
        expect(options).to_have_count(0)
        reopen()
        expect(options).to_have_count(2)
        assert [option.get_attribute("aria-selected") for option in options.all()] == selected
    name = options.first.locator(".name").inner_text()
    finder.press("Enter")
    expect(page.locator("h1")).to_have_text(name)


@pytest.mark.slow
def test_a_switch_of_three_sources_leaves_the_interests_arrow_free(browser, embedded):
    store(
        embedded,
        follows=follows("a>b b>c"),
        user_tags=tagged(a="jazz", c="jazz"),
        lists=[{"id": "l", "name": "bakers"}],
        list_members=[{"list": "l", "user": user} for user in "ac"],
        tweets=[{"id": user, "author": user, "text": "rowing boats"} for user in "ac"],
    )
    with served(embedded) as api, visiting(browser, api) as page:
        for width in (320, 375, 1280):
            page.set_viewport_size({"width": width, "height": 640})
            page.goto("/#user=a")
            page.reload()
            if width < 1280:
                page.get_by_role("heading", name="Interests").click()
            expect(page.locator(".facets .switch button")).to_have_text(["Tags", "Lists", "Posts"])
            press(page, "Posts")
            title, switch = (page.locator(f".facets {part}").bounding_box() for part in ("h2", ".switch"))
            arrow_end = title["x"] + title["width"] + 16  # its margin and its diagonal
            assert switch["x"] >= arrow_end or switch["y"] >= title["y"] + title["height"], width
