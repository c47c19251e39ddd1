"""The page's search by interest, in headless Chromium."""

from playwright.sync_api import expect
from web.pages import card


def test_a_word_that_matches_nobody_is_named_above_the_cards(page):
    page.goto("/#q=žába, golf, c%23")
    expect(card(page, "golfer")).to_be_visible()
    expect(page.locator(".hero [role=status]")).to_have_text("No account matches “žába” or “c#”.")
    page.goto("/#q=golf")
    expect(page.locator(".hero [role=status]")).to_have_count(0)
