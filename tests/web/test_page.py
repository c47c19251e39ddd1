"""The page's flows, in headless Chromium."""

import re

from playwright.sync_api import expect
from web.pages import assert_inert, card, failing, press, tab_to
from web.town import BIO, NAME, ODD_ID, SMITHS, TAG


def test_find_a_person_and_read_cards_with_markup_as_text(page):
    page.goto("/")
    page.get_by_role("combobox").fill("cy")
    expect(page.get_by_role("option")).to_contain_text(NAME)
    assert_inert(page)
    page.get_by_role("combobox").fill("archer")
    page.get_by_role("option", name="Ann Archer").click()
    expect(page.locator(".summary .bio")).to_have_text(BIO)
    cy = card(page, "cy")
    expect(cy.locator("h3 a")).to_have_text(NAME)
    expect(cy.locator(".bio")).to_have_text(BIO)
    expect(cy.locator(".chip")).to_have_text(TAG)
    expect(cy.locator(".reason")).to_contain_text("followed by")
    expect(cy.get_by_role("link", name="Profile")).to_have_count(0)
    expect(card(page, "dee").get_by_role("link", name="Profile")).to_have_attribute(
        "href", "https://example.org/dee"
    )
    cy.get_by_role("button", name="Paths").click()
    expect(cy.locator(".step text")).to_have_text(["f2", "f3", "@<u>one</u>", "fan", TAG])
    expect(cy.locator("figcaption")).to_contain_text("through 3 friends")
    # f3 is drawn once, as a friend, so "both follow" has no colour to explain.
    expect(cy.locator("figcaption li[class]")).to_have_class(["friends", "follow_both", "shared"])
    expect(cy.locator("figcaption")).to_contain_text("both follow 1 account")
    cy.locator(".paths").get_by_role("link", name="fan").click()
    expect(page.locator("h1")).to_have_text("fan")


def test_a_click_on_a_facet_recommends_from_it(page, town):
    page.goto("/#user=ann")
    expect(page.locator(".facet .size")).to_have_text(["0", "0", "1", "1", "1", "1", "1"])
    page.get_by_role("button", name="F3:").click()
    expect(page.locator(".terms .chip")).to_have_text([TAG])
    assert_inert(page)
    page.get_by_role("button", name="F5:").click()
    names = [each.name or each.id for each in town.recommend("ann", facet="F5", profiles_first=True)]
    assert names == [NAME, "golfer", "fan"]
    expect(page.locator(".card h3 a")).to_have_text(names)
    page.reload()
    expect(page.locator(".card h3 a")).to_have_text(names)
    page.get_by_role("button", name="From F5 only").click()
    expect(card(page, "dee")).to_be_visible()


def test_each_facet_lies_in_exactly_its_circles(page):
    page.goto("/#user=ann")
    page.wait_for_selector(".facet")
    found = page.evaluate("""() => {
        const found = {};
        for (let x = -155; x < 160; x += 10) for (let y = -175; y < 150; y += 10) {
            const has = (shape) => shape.isPointInFill(new DOMPoint(x, y));
            const circles = [...document.querySelectorAll(".venn circle")];
            if (circles.some((circle) => circle.isPointInStroke(new DOMPoint(x, y)))) continue;
            const facets = [...document.querySelectorAll(".facet path")].filter(has);
            const names = facets.map((path) => path.parentNode.dataset.facet).join();
            found[`${names}:${circles.filter(has).map((circle) => circle.classList[0]).sort()}`] = 1;
        }
        return Object.keys(found).sort();
    }""")
    assert found == [
        ":",
        "F1:followers,friends,own",
        "F2:followers,own",
        "F3:friends,own",
        "F4:followers,friends",
        "F5:followers",
        "F6:own",
        "F7:friends",
    ]


def test_a_newcomer_searches_by_interest(page):
    page.goto("/")
    page.get_by_role("link", name=TAG).click()
    expect(card(page, "cy")).to_be_visible()
    expect(page.get_by_role("button", name="Follow")).to_have_count(0)
    assert_inert(page)
    page.get_by_role("searchbox").fill("<i>nothing</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("No account matches")
    page.go_back()
    expect(card(page, "cy")).to_be_visible()


def test_everything_works_by_keyboard(page):
    page.goto("/")
    page.wait_for_selector(".tiles")
    page.keyboard.type("/archer")
    page.wait_for_selector("[role=option]")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Ann Archer")).to_be_focused()
    tab_to(page, page.get_by_role("button", name="F7:"))
    page.keyboard.press("Space")
    expect(page.locator(".terms .chip")).to_have_text(["chess"])
    page.wait_for_selector(".cards:not([aria-busy])")
    tab_to(page, card(page, "eve").get_by_role("button", name="Paths"))
    page.keyboard.press("Enter")
    expect(page.locator(".paths")).to_be_visible()
    tab_to(page, card(page, "eve").get_by_role("button", name="Dismiss"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Dismissed eve")
    expect(page.locator(".card [data-action=dismiss]:focus")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(card(page, "eve").get_by_role("button", name="Dismiss")).to_be_focused()


def test_an_exact_id_opens_even_an_unlisted_account(page):
    page.goto("/")
    for typed, heading in (("pia", "Pia Annan"), (ODD_ID, ODD_ID), ("<i>x</i>", "Nobody by that name")):
        page.get_by_role("combobox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(heading)


def test_a_persons_page_lists_similar_accounts_with_their_reasons(page, town):
    page.goto("/#user=f2")
    similar = town.similar("f2", 4)
    expect(page.locator(".similar .reason")).to_have_text([each.reason for each in similar])
    page.locator(".similar a").first.click()
    expect(page).to_have_url(re.compile(f"#user={similar[0].id}$"))


def test_the_finder_says_how_many_match_and_shows_them_all(page):
    page.goto("/")
    page.get_by_role("combobox").fill("smith jo")
    page.get_by_role("option", name=f"8 of {SMITHS} matches").click()
    expect(page.locator(".heading")).to_contain_text(f"48 of {SMITHS} accounts")
    press(page, "Show more")
    expect(page.locator(".tiles li")).to_have_count(SMITHS)
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_paths_lead_back_through_a_follower_and_name_the_chosen_sources_terms(page):
    page.goto("/#user=ann&facet=F5")
    press(card(page, "golfer"), "Paths")
    expect(card(page, "golfer").locator(".step.followers text")).to_have_text(["fan"])
    press(page, "Lists")
    expect(card(page, "cy").locator(".chip")).to_have_text(["bakers"])
    press(card(page, "cy"), "Paths")
    expect(card(page, "cy").locator(".step.shared text")).to_have_text(["bakers"])


def test_a_failed_switch_of_source_changes_nothing_and_can_be_tried_again(page):
    page.goto("/#user=ann&facet=F3")
    expect(page.locator(".terms .chip")).to_have_text([TAG])
    before, address = page.locator(".person").locator(".facets, .results").all_inner_texts(), page.url
    for route in ("profile", "suggestions"):
        with failing(page, route), page.expect_event("requestfailed"):
            press(page, "Lists")
        expect(page.get_by_role("status")).to_contain_text("does not answer")
        page.wait_for_selector(".cards:not([aria-busy])")
        expect(page.get_by_role("button", name="Tags")).to_have_attribute("aria-pressed", "true")
        assert (page.locator(".person").locator(".facets, .results").all_inner_texts(), page.url) == (
            before,
            address,
        )
    press(page, "Try again")
    expect(page.locator(".terms .chip")).to_have_text(["bakers"])
    expect(page.get_by_role("status")).to_be_empty()


def test_the_error_page_tries_again_and_leads_home(page):
    with failing(page, "suggestions"):
        page.goto("/#user=ann")
        expect(page.locator("h1")).to_have_text("That did not work")
    press(page, "Try again")
    expect(card(page, "cy")).to_be_visible()
    with failing(page, "people"):
        page.get_by_role("link", name="start page").click()
        expect(page.locator("h1")).to_have_text("That did not work")
    page.get_by_role("link", name="Back to the start").click()
    expect(page.locator(".tiles")).to_be_visible()


def test_back_returns_to_the_place_in_a_list(page):
    for place, count in (("/#user=ann", 10), ("/#q=rowing", 20)):
        page.goto(place)
        expect(page.locator(".card")).to_have_count(count)
        press(page, "Show more")
        expect(page.locator(".card")).to_have_count(count + 10)
        link = page.locator(".card h3 a").nth(15)
        link.scroll_into_view_if_needed()
        top = page.evaluate("scrollY")
        link.click()
        expect(page.locator("h1")).to_be_focused()
        page.go_back()
        expect(link).to_be_focused()
        assert page.evaluate("scrollY") == top > 500


def test_an_address_with_an_unknown_facet_or_source_shows_the_best_overall(page):
    for odd in ("facet=constructor", "facet=__proto__", "facet=F9", "source=toString"):
        page.goto(f"/#user=ann&{odd}")
        expect(page).to_have_url(re.compile("#user=ann$"))
        expect(page.locator(".results .heading")).to_contain_text("Best overall")
        expect(card(page, "cy")).to_be_visible()


def test_an_account_known_by_a_number_has_no_digits_for_an_avatar(page):
    page.goto("/#user=4711")
    expect(page.locator(".summary .avatar .silhouette")).to_be_visible()
    assert not re.search(r"\d", "".join(page.locator(".avatar").all_text_contents()))


def test_on_a_phone_a_suggestion_is_in_sight_at_first_and_after_a_tap_on_a_facet(page):
    page.set_viewport_size({"width": 360, "height": 640})
    for user in ("wide", "ann"):
        page.goto(f"/#user={user}")
        expect(page.locator(".summary")).to_contain_text("WWW" if user == "wide" else "Archer")
        expect(page.locator(".card .reason").first).to_be_in_viewport(ratio=1)
    page.get_by_role("heading", name="Interests").click()
    press(page, "F5:")
    expect(page.get_by_role("button", name="From F5 only")).to_be_in_viewport()
    expect(card(page, "golfer").locator(".reason")).to_be_in_viewport(ratio=1)


def test_it_fits_a_phone_and_follows_the_colour_scheme(page):
    page.set_viewport_size({"width": 320, "height": 640})
    places = {"/": ".tiles", "/#q=rowing": ".search", "/#user=wide": ".person", "/#people=www": ".tiles"}
    for place, ready in (*places.items(), ("/#user=ann", ".paths")):
        page.goto(place)
        if ready == ".paths":
            press(card(page, "dee"), "Paths")
        page.wait_for_selector(f"main:not([aria-busy]) {ready}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, place
    light, dark = "rgb(246, 246, 249)", "rgb(16, 17, 23)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    press(page, "Switch between")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)
