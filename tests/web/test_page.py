"""The page's flows, in headless Chromium."""

from contextlib import contextmanager

import pytest
from networks import follows, store, stored
from playwright.sync_api import expect
from web.serving import chromium, confined_page, served
from web.town import BIO, NAME, ODD_ID, TAG, settle

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@contextmanager
def visiting(browser, graph, **access):
    """Checks that no script fails, no user's markup comes alive, and no other site is asked."""
    with served(graph, **access) as api:
        origin, failures = str(api.base_url).rstrip("/"), []
        page, refused = confined_page(browser, origin, base_url=origin)
        page.on("pageerror", lambda error: failures.append(error))
        yield page
        assert_inert(page)
        assert (failures, refused) == ([], [])
        page.context.close()


@pytest.fixture
def page(browser, embedded):
    with visiting(browser, settle(embedded)) as opened:
        yield opened


def assert_inert(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("main, #found, #toast").locator("img, script, i, u, a[href^=javascript]").count() == 0


def card(page, name):
    return page.locator(f".card[data-id={name}]")


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {target}.")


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
    expect(cy.locator(".chip")).to_have_text(f"#{TAG}")
    expect(cy.locator(".reason")).to_contain_text("followed by")
    expect(cy.get_by_role("link", name="Profile")).to_have_count(0)
    expect(card(page, "dee").get_by_role("link", name="Profile")).to_have_attribute(
        "href", "https://example.org/dee"
    )
    cy.get_by_role("button", name="Paths").click()
    expect(cy.locator(".step text")).to_have_text(["@<u>one</u>", "f2", "f3", "fan", f"#{TAG}"])
    expect(cy.locator("figcaption")).to_contain_text("through 3 friends")


def test_follow_dismiss_and_undo_both(page, embedded):
    before = stored(embedded)
    page.goto("/#user=ann")
    card(page, "cy").get_by_role("button", name="Follow").click()
    expect(page.get_by_role("status")).to_contain_text(f"Marked as followed: {NAME}")
    expect(page.locator(".totals")).to_contain_text("Follows 6")
    assert_inert(page)
    card(page, "dee").get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("status")).to_contain_text("Dismissed Dee")
    expect(card(page, "cy").or_(card(page, "dee"))).to_have_count(0)
    assert embedded.why("ann", "dee").reason == "you dismissed them"
    for name in ("dee", "cy"):
        page.get_by_role("button", name="Undo").click()
        expect(card(page, name)).to_be_visible()
    assert stored(embedded) == before


def test_a_click_on_a_facet_recommends_from_it(page, embedded):
    page.goto("/#user=ann")
    expect(page.locator(".facet .size")).to_have_text(["0", "0", "1", "1", "1", "1", "1"])
    page.get_by_role("button", name="F3:").click()
    expect(page.locator(".terms .chip")).to_have_text([f"#{TAG}"])
    assert_inert(page)
    page.get_by_role("button", name="F5:").click()
    names = [each.name or each.id for each in embedded.recommend("ann", facet="F5")]
    assert names[0] == "golfer"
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
    expect(page.locator(".terms .chip")).to_have_text(["#chess"])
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


def test_it_fits_a_phone_and_follows_the_colour_scheme(browser, embedded):
    store(settle(embedded), users=[{"id": "dee", "name": "W" * 300, "handle": "w" * 300, "bio": "W" * 3000}])
    with visiting(browser, embedded) as page:
        page.set_viewport_size({"width": 320, "height": 640})
        for place, ready in (
            ("/", ".tiles"),
            ("/#q=chess", ".search"),
            ("/#user=dee", ".person"),
            ("/#user=ann", ".paths"),
        ):
            page.goto(place)
            if ready == ".paths":
                card(page, "dee").get_by_role("button", name="Paths").click()
            page.wait_for_selector(ready)
            assert page.evaluate("document.documentElement.scrollWidth") <= 320, place
        light, dark = "rgb(246, 246, 249)", "rgb(16, 17, 23)"
        expect(page.locator("body")).to_have_css("background-color", light)
        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).to_have_css("background-color", dark)
        page.get_by_role("button", name="Switch between").click()
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", light)


def test_a_read_only_token_on_a_network_of_follows_alone(browser, embedded):
    store(embedded, follows=follows("a>b b>c"))
    with visiting(browser, embedded, read_token="r" * 16) as page:
        page.goto("/#user=a")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("That token was refused")
        page.get_by_label("Token").fill("r" * 16)
        page.keyboard.press("Enter")
        expect(card(page, "c")).to_contain_text("followed by b")
        expect(page.locator("[data-action], .venn")).to_have_count(0)
