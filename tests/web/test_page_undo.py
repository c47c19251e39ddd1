"""Feedback on the page, taking it back, and the token."""

from dataclasses import replace

import pytest
from networks import facts, follows, store
from playwright.sync_api import expect
from web.pages import assert_inert, card, failing, press, visiting
from web.serving import served
from web.town import NAME

from graphrec.web.access import Access

TOKEN = "t" * 16


@pytest.fixture
def status(page):
    page.goto("/#user=ann")
    return page.get_by_role("status")


def dismissed(town):
    return sorted(town.store.rows("dismissals")["target"].to_pylist())


def dismiss(page, name):
    press(card(page, name), "Dismiss")
    expect(card(page, name)).to_have_count(0)


def test_follow_dismiss_and_undo_both(page, status, town):
    before = facts(town)
    press(card(page, "cy"), "Follow")
    expect(status).to_contain_text(f"Marked as followed: {NAME}")
    expect(page.locator(".totals")).to_contain_text("Follows 6")
    assert_inert(page)
    dismiss(page, "dee")
    expect(status).to_contain_text("Dismissed Dee")
    expect(card(page, "cy")).to_have_count(0)
    assert dismissed(town) == ["dee"]
    for name in ("dee", "cy"):
        press(status, "Undo")
        expect(card(page, name)).to_be_visible()
    assert facts(town) == before


@pytest.mark.parametrize("width", [320, 1280])
def test_clicks_at_the_spot_of_undo_take_back_each_step_and_then_do_nothing(page, status, town, width):
    page.set_viewport_size({"width": width, "height": 640})
    for name in ("eve", "dee", "cy"):  # the last has the longest name, so the text then shrinks
        dismiss(page, name)
    box = status.get_by_role("button", name="Undo").bounding_box()
    spot = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    for name in ("cy", "dee", "eve"):
        assert status.get_by_role("button", name="Undo").bounding_box() == box
        page.mouse.click(*spot)
        expect(card(page, name)).to_be_visible()
    # Without the bar, one more click would land on a card's button.
    assert page.evaluate("spot => document.elementFromPoint(...spot).matches('#toast :not(button)')", spot)
    expect(status).to_contain_text("Nothing more to undo")
    assert dismissed(town) == []


def test_undo_brings_back_the_facet_that_the_step_emptied(page, status):
    press(page, "F5:")
    expect(page.get_by_role("button", name="From F5 only")).to_be_visible()
    press(card(page, "golfer"), "Follow")  # golf is then a friend's interest too, and leaves F5
    expect(page.locator(".results .heading")).to_contain_text("Best overall")
    press(status, "Undo")
    expect(page.get_by_role("button", name="From F5 only")).to_be_visible()
    expect(card(page, "golfer")).to_be_visible()


def test_an_error_offers_no_undo_of_an_earlier_step_and_a_retry_clears_it(page, status, town):
    dismiss(page, "dee")
    with failing(page, "feedback"):
        press(card(page, "eve"), "Dismiss")
        expect(status).to_contain_text("Could not dismiss eve")
    expect(status.get_by_role("button", name="Undo")).to_have_count(0)
    page.keyboard.press("Control+z")
    press(status, "Try again")
    expect(status).to_have_text("Dismissed eveUndo×")
    assert dismissed(town) == ["dee", "eve"]


def test_a_retry_of_a_step_whose_answer_was_lost_shows_success(page, status, town):
    page.route("**/api/feedback", lambda route: (route.fetch(), route.abort()), times=1)
    press(card(page, "eve"), "Dismiss")
    press(status, "Try again")
    expect(card(page, "eve")).to_have_count(0)
    expect(status).to_contain_text("Dismissed eve")
    expect(status).not_to_contain_text("Could not")
    assert dismissed(town) == ["eve"]


@pytest.mark.parametrize("is_saved", [True, False])
def test_ctrl_z_during_a_save_is_about_that_step(page, status, town, is_saved):
    dismiss(page, "dee")
    held = []
    page.route("**/api/feedback", lambda route: held.append(route), times=1)
    press(card(page, "eve"), "Dismiss")
    expect(status).to_contain_text("Dismissing eve")
    page.keyboard.press("Control+z")
    while not held:
        page.wait_for_timeout(10)
    if is_saved:
        with page.expect_response("**/api/undo"):
            held[0].continue_()
    else:
        held[0].abort()
    expect(status).to_contain_text("Dismissed Dee" if is_saved else "Could not dismiss eve")
    expect(page.locator(".cards:not([aria-busy]) [data-id=eve]:not(.leaving)")).to_be_visible()
    assert dismissed(town) == ["dee"]


def test_an_undo_whose_answer_was_lost_is_tried_again_and_blocks_no_earlier_step(page, status, town):
    before = facts(town)
    dismiss(page, "dee")
    press(card(page, "cy"), "Follow")
    expect(card(page, "cy")).to_have_count(0)
    page.route("**/api/undo", lambda route: (route.fetch(), route.abort()), times=1)
    press(status, "Undo")
    expect(status.locator(".message")).to_contain_text("Could not undo “Marked as followed")
    expect(status.locator(".step")).to_contain_text("Dismissed Dee")
    press(status, "Try again")
    expect(card(page, "cy")).to_be_visible()
    expect(status).not_to_contain_text("Could not")
    press(status, "Undo")
    expect(card(page, "dee")).to_be_visible()
    assert facts(town) == before


def test_a_step_that_cannot_be_undone_leaves_the_earlier_ones(page, status, town):
    dismiss(page, "dee")
    press(card(page, "cy"), "Follow")
    expect(card(page, "cy")).to_have_count(0)
    town.record([{"type": "follow", "user": "ann", "other": "cy"}])  # the site reports the real one
    page.keyboard.press("Control+z")
    expect(status.locator(".message")).to_contain_text("Could not undo")
    expect(status.get_by_role("button", name="Try again")).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(card(page, "dee")).to_be_visible()
    expect(card(page, "cy")).to_have_count(0)


def test_an_open_page_asks_for_the_token_once_the_server_needs_one_and_goes_on(
    page, status, api, town, monkeypatch
):
    dismiss(page, "dee")
    monkeypatch.setattr(api.state, "access", replace(api.state.access, token=TOKEN))
    press(card(page, "eve"), "Dismiss")
    page.get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    expect(card(page, "eve")).to_have_count(0)
    assert dismissed(town) == ["dee", "eve"]


def test_the_printed_link_signs_in_every_tab_and_leaves_no_token_in_the_address(page, api, monkeypatch):
    monkeypatch.setattr(api.state, "access", Access(token=TOKEN))
    page.goto("/#user=ann")
    press(page, "Cancel")
    expect(page.locator("main")).to_contain_text("needs a token")
    page.goto(f"/#token={TOKEN}")
    expect(page.locator(".tiles")).to_be_visible()
    assert TOKEN not in page.url
    other = page.context.new_page()
    other.goto("/#user=ann")
    expect(card(other, "cy")).to_be_visible()


def test_a_read_only_token_on_a_network_of_follows_alone(browser, embedded):
    store(embedded, follows=follows("a>b b>c"))
    with served(embedded, read_token=TOKEN) as api, visiting(browser, api) as page:
        page.goto("/#user=a")
        page.get_by_label("Token", exact=True).fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That token was refused")).to_be_visible()
        page.get_by_label("Token", exact=True).fill(TOKEN)
        page.keyboard.press("Enter")
        expect(card(page, "c")).to_contain_text("followed by b")
        expect(page.locator("[data-action], .venn")).to_have_count(0)
