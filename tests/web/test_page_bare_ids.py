"""The page's facet lists on a crawled graph, in headless Chromium."""

import pytest
from live.test_bare_ids import crawl
from playwright.sync_api import expect
from web.pages import card, visiting
from web.serving import served


@pytest.mark.slow
def test_a_facet_begins_with_the_profiles_that_use_its_terms(browser, embedded):
    with served(crawl(embedded)) as api, visiting(browser, api) as page:
        page.goto("/#user=ann&facet=F7")
        expect(page.locator(".card h3 a")).to_contain_text(["uma", "ulf", "Pam", "pat", "a000"])
        card(page, "uma").get_by_role("button", name="Paths").click()
        # The term is a friend's and not Ann's, so it is no path.
        expect(card(page, "uma").locator(".drawer")).to_contain_text("no path of two steps")
