"""examples/community.py, as a member uses it."""

import html
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from networks import follows, pairs, store, tagged
from rules.members import member
from web.pages import visiting
from web.serving import client_for, served

SITE = Path(__file__).resolve().parents[2] / "examples" / "community.py"
TOKEN = "a-token-that-is-long-enough"


@contextmanager
def site_on(api):
    """`-I -S` leaves it nothing but the standard library."""
    line = [sys.executable, "-I", "-S", SITE, "--port", "0", "--graphrec", str(api.base_url)]
    variables = os.environ | {"GRAPHREC_TOKEN": TOKEN}
    with subprocess.Popen(line, env=variables, stdout=subprocess.PIPE, text=True) as site:
        try:
            with client_for(re.search(r"http://\S+", site.stdout.readline())[0]) as browser:
                browser.follow_redirects = True
                yield browser
        finally:
            site.terminate()


def faces(page):
    assert page.status_code == 200, page.text
    return re.findall(r'name="other" value="(.*?)"', page.text.split("<h2>")[-1])


def test_a_member_signs_up_is_shown_fresh_faces_and_is_counted(graph):
    stars = [f"star{n:02}" for n in range(14)]
    fans = " ".join(f"fan{n}>{','.join(stars[: n + 1])}" for n in range(14))
    people = [{"id": star, "name": f"<b>{star}</b>"} for star in stars]
    store(graph, users=people, follows=follows(f"{fans} star00>star05"), user_tags=tagged(star13="jazz"))
    with served(graph, token=TOKEN) as api, site_on(api) as browser:
        assert "Sign up" in browser.get("/").text
        page = browser.post("/join", data={"name": "Ana", "bio": "#rowing"})
        first = faces(page)
        assert len(first) == 3 and "<b>" not in page.text

        second = faces(page := browser.get("/"))
        assert len(second) == 3 and not set(first) & set(second)

        third = faces(page := browser.get(html.unescape(re.search(r'href="([^"]*)">More', page.text)[1])))
        assert len(third) == 3 and not set(second) & set(third)
        similar = faces(browser.get(html.unescape(re.search(r'href="(/visit.*?)"', page.text)[1])))
        assert similar and third[0] not in similar
        later = [
            faces(browser.post(f"/{action}", data={"other": other}))
            for action, other in zip(("follow", "dismiss", "block"), third, strict=True)
        ]
        assert not set(third) & set(later[-1])

        counts = re.findall(r"<tr><td>(\w+)<td>(\d+)<td>(\d+)<td>(\d+)", browser.get("/report").text)
        shown = sum(map(len, [first, second, third, *later]))
        assert [row[1:] for row in counts] == [(str(shown), "1", "1"), (str(len(similar)), "0", "0")]
        assert counts[0][0] in ("names", "reasons") and counts[1][0] == "similar"


def test_its_rules_keep_a_minor_from_adults_and_from_no_other_minor(embedded):
    people = [member("teen", minor="true"), member("adult", minor="false")]
    store(embedded, users=people, follows=follows("teen>adult adult>teen"))
    embedded.set_rules(SITE.with_name("rules.toml"))
    with served(embedded, token=TOKEN) as api, site_on(api) as browser:
        assert "teen" in faces(browser.post("/join", data={"name": "Bo", "minor": "on", "tags": "jazz, tea"}))
        assert browser.get("/profile?account=teen").status_code == 200
        assert faces(browser.post("/join", data={"name": "Ana"})) == ["adult"]
        assert browser.get("/profile?account=teen").status_code == 404


@pytest.fixture
def ana(embedded):
    """The browser of a new member: a minor, since the rules show an adult nobody of unknown age."""
    stars = [f"star{n:02}" for n in range(12)]
    people = [{"id": "pia", "private": True}, {"id": "sus", "suspended": True}, {"id": "bot", "bot": True}]
    people += [member("lone", minor="false"), member("a&b=c#d", minor="true")]
    people += [{"id": star, "name": "Lone"} for star in stars]
    fans = " ".join(f"fan{n}>{','.join(stars[: n + 1])}" for n in range(12))
    store(embedded, users=people, follows=follows(f"{fans} star00>star05"))
    embedded.set_rules(SITE.with_name("rules.toml"))
    with served(embedded, token=TOKEN) as api, site_on(api) as browser:
        browser.post("/join", data={"name": "Ana", "minor": "on"})
        yield browser


def forms(page):
    """Each form's hidden fields, and where its buttons lead."""
    for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL):
        fields = re.findall(r'name="(\w+)" value="(.*?)"', form)
        yield {name: html.unescape(value) for name, value in fields}, re.findall(r'formaction="(.*?)"', form)


def offers_follow(browser, account):
    page = browser.get("/profile", params={"account": account})
    assert page.status_code == 200, account
    return "/follow" in page.text.partition("<h2>")[0]


def test_it_shows_no_private_or_suspended_profile_and_takes_no_follow_of_one(ana, embedded):
    embedded.record([{"type": "user", "user": "star03", "private": True}])
    before = pairs(embedded), len(embedded.store.rows("users"))
    for account in ("pia", "sus", "star03", "nobody"):
        answers = (
            ana.get("/profile", params={"account": account}),
            ana.get("/visit", params={"other": account}),
            ana.post("/follow", data={"other": account}),
        )
        assert [answer.status_code for answer in answers] == [404] * 3, account
    assert (pairs(embedded), len(embedded.store.rows("users"))) == before


def test_a_profile_offers_follow_until_the_account_is_followed_or_blocked(ana, embedded):
    # Twelve better known accounts have lone's id as their name.
    for action, account in (("follow", "star00"), ("block", "star01"), ("follow", "lone"), ("block", "bot")):
        assert offers_follow(ana, account), account
        ana.post(f"/{action}", data={"other": account})
        assert not offers_follow(ana, account), account
    [own] = [user for user, other in pairs(embedded) if other == "lone"]
    embedded.record([{"type": "block", "user": "star02", "other": own}])
    assert not offers_follow(ana, "star02") and not offers_follow(ana, own)


def test_a_button_returns_to_its_page_and_never_to_another_site(ana):
    for place in ("/?offset=3", "/profile?account=star00", "/profile?account=a%26b%3Dc%23d"):
        found = list(forms(ana.get(place)))
        for fields, actions in (found[0], found[-1]):
            assert ana.post(actions[-1], data=fields, follow_redirects=False).headers["location"] == place
    for name in ("offset", "account"):
        odd = {"other": "star11", name: "//elsewhere.invalid/\r\nSet-Cookie: a=b"}
        answer = ana.post("/dismiss", data=odd, follow_redirects=False)
        assert re.fullmatch(r"/(profile)?\?\w+=[\w%.+-]+", answer.headers["location"])


def test_a_bad_request_is_the_members_fault_and_not_the_servers(ana):
    for offset in ("-1", "1001", "9" * 30, "1.5", "x"):
        assert ana.get("/", params={"offset": offset}).status_code == 400, offset
    assert ana.post("/join", data={"name": "Bo", "tags": ",".join(map(str, range(1001)))}).status_code == 400


def test_other_cookies_sign_nobody_out(ana):
    session = f"session={ana.cookies['session']}"
    for other in ("motto=good day", 'prefs={"a": 1}', "flag", "a@b=c", "old_session=1"):
        for cookies in (f"{other}; {session}", f"{session}; {other}"):
            assert "Who to follow" in ana.get("/", headers={"cookie": cookies}).text, cookies
    assert "Sign up" in ana.get("/", headers={"cookie": "motto=good day; session=wrong"}).text


@pytest.mark.slow
def test_its_pages_fit_a_phone(browser, ana, embedded):
    embedded.record([{"type": "user", "user": "star00", "name": "W" * 60}])
    with visiting(browser, ana) as page:
        page.set_viewport_size({"width": 320, "height": 640})
        page.goto("/")
        page.get_by_label("Name").fill("Bo")
        page.get_by_label("under 18").check()
        with page.expect_navigation():
            page.get_by_role("button", name="Sign up").click()
        for place in ("/report", "/profile?account=star00", "/"):
            assert page.goto(place).ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 320, place
