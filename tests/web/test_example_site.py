"""examples/community.py, as a member uses it."""

import html
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from networks import follows, store, tagged
from rules.members import member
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
    return re.findall(r'name="other" value="(.*?)"', page.text)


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
