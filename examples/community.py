"""A small community site with a "Who to follow" box. It needs only Python and graphrec's HTTP API.

    export GRAPHREC_TOKEN=$(openssl rand -hex 24)
    graphrec demo
    graphrec rules examples/rules.toml --db graphrec-demo.db
    graphrec serve --db graphrec-demo.db &
    python examples/community.py

Half of its members see why each account is suggested, and /report says which half follows more.
Its rules keep minors from being shown to adults, lift new members, and cap everyone's exposure.
Members live in memory and have no password: your site has its own.
"""

import argparse
import json
import os
import secrets
import time
import uuid
import zlib
from html import escape
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

BOX_SIZE = 3
ACTIONS = ("follow", "dismiss", "block")
STYLE = """body { font: 16px/1.5 system-ui; max-width: 40em; margin: 2em auto; padding: 0 1em }
li { margin: 1em 0 } h1, p, li { overflow-wrap: anywhere } small, label { display: block }
td, th { padding: .2em .5em .2em 0; text-align: left; font-size: min(1em, 3.5vw) }"""
HEAD = f"""<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Community</title><style>{STYLE}</style>
<nav><a href="/">Home</a> · <a href="/report">Report</a></nav>"""
NO_MEMBER = "<p>There is no such member."
SIGN_UP = """<h1>Join</h1><form method="post" action="/join">
<p><label>Name <input name="name" required></label>
<p><label>About you <input name="bio"></label>
<p><label>Interests <input name="tags" placeholder="jazz, cycling"></label>
<p><label><input type="checkbox" name="minor"> I am under 18</label>
<p><button>Sign up</button></form>"""


class Graphrec:
    """All that a site needs of the API. The token stays on the server."""

    def __init__(self, address, token):
        self.address, self.open = address.rstrip("/"), build_opener(ProxyHandler({})).open
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def ask(self, route, body=None, **query):
        request = Request(f"{self.address}/api/{route}?{urlencode(query)}", body, self.headers)
        with self.open(request, timeout=30) as response:
            return json.load(response)

    def record(self, *events):
        """Each event gets an id, so a call whose answer was lost can be sent again."""
        body = json.dumps([{"id": uuid.uuid4().hex, **event} for event in events]).encode()
        for pause in (0.2, 1, 3, None):
            try:
                return self.ask("events", body)
            except (OSError, HTTPException) as error:
                if pause is None or (isinstance(error, HTTPError) and error.code < 500):
                    raise
                time.sleep(pause)
        return None


def variant(user):
    return "reasons" if zlib.crc32(user.encode()) % 2 else "names"


def address(page):
    """Of a profile, or of a page of suggestions. It is built here, so no form can lead to another site."""
    if "account" in page:
        return f"/profile?{urlencode({'account': page['account']})}"
    return f"/?{urlencode({'offset': page.get('offset', 0)})}"


def buttons(actions, other, page):
    """They also send the page that they are on, to return to it."""
    fields = {"other": other, **page}.items()
    parts = [f'<input type="hidden" name="{name}" value="{escape(str(value))}">' for name, value in fields]
    parts += [f'<button formaction="/{action}">{action.capitalize()}</button>' for action in actions]
    return f'<form method="post">{" ".join(parts)}</form>'


def box(graphrec, user, people, label, page):
    """Reading suggestions writes nothing, so the site says what it showed."""
    first = page.get("offset", 0) + 1
    seen = [
        {"other": person["id"], "position": position, "label": label}
        for position, person in enumerate(people, first)
    ]
    graphrec.record(*({"type": "shown", "user": user, **each} for each in seen))
    items = "".join(
        f"""<li><a href="/visit?{escape(urlencode(each))}">{escape(name_of(person))}</a>
        <small>{"" if label == "names" else escape(person["reason"])}</small>
        {buttons(ACTIONS, person["id"], page)}"""
        for person, each in zip(people, seen, strict=True)
    )
    return f'<ol start="{first}">{items}</ol>' if people else "<p>Nobody is left."


def name_of(person):
    return person["name"] or person["handle"] or person["id"]


def sign_up(graphrec, user, form):
    tags = [tag for tag in map(str.strip, form.get("tags", "").split(",")) if tag]
    about = {"name": form["name"], "bio": form.get("bio"), "tags": tags, "created_at": int(time.time())}
    graphrec.record({"type": "user", "user": user, **about, "attributes": {"minor": "minor" in form}})


def may_see(graphrec, user, account):
    """`profile` answers for anyone. The finder lists none that is private, suspended, opted out or barred.

    A real site must also check its own blocks, which graphrec never reveals.
    """
    return any(person["id"] == account for person in graphrec.ask("people", q=account, user=user, k=100))


def may_follow(graphrec, user, account):
    """Whether it could be suggested, which it is not once followed, blocked or dismissed."""
    found = graphrec.ask("suggestions", user=user, only=account, bots=True, dormant=True)
    return any(person["id"] == account for person in found)


def home(graphrec, user, offset):
    people = graphrec.ask("suggestions", user=user, k=BOX_SIZE, offset=offset)
    more = f'<a href="/?offset={offset + BOX_SIZE}">More</a>' if people else ""
    return f"<h1>Who to follow</h1>{box(graphrec, user, people, variant(user), {'offset': offset})}{more}"


def profile(graphrec, user, account):
    person = graphrec.ask("profile", user=account, terms=0)
    similar = graphrec.ask("similar", account=account, user=user, k=BOX_SIZE)
    about = f"<h1>{escape(name_of(person))}</h1><p>{escape(person['bio'] or '')}"
    page = {"account": account}
    if may_follow(graphrec, user, account):
        about += buttons(["follow"], account, page)
    return f"{about}<h2>Similar accounts</h2>{box(graphrec, user, similar, 'similar', page)}"


def report(graphrec):
    def row(tally):
        rate = "{value:.0%} ({low:.0%} to {high:.0%})".format(**tally["follow_rate"])
        cells = (tally["key"] or "none", tally["impressions"], tally["clicks"], tally["follows"], rate)
        return "<tr>" + "".join(f"<td>{escape(str(cell))}" for cell in cells)

    rows = "".join(map(row, graphrec.ask("outcomes")["by_label"]))
    return f"<h1>Report</h1><table><tr><th>Box<th>Shown<th>Clicks<th>Follows<th>Followed{rows}</table>"


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.read, urlsplit(self.path).query)

    def do_POST(self):
        self.answer(self.write, self.rfile.read(int(self.headers["Content-Length"] or 0)).decode())

    def read(self, graphrec, user, path, given):
        if path == "/report":
            return self.show(report(graphrec))
        if path not in ("/", "/visit", "/profile"):
            return self.show("<p>There is no such page.", 404)
        if user is None:
            return self.show(SIGN_UP)
        if path == "/":
            return self.show(home(graphrec, user, int(given.get("offset", 0))))
        account = given["other" if path == "/visit" else "account"]
        if not may_see(graphrec, user, account):
            return self.show(NO_MEMBER, 404)
        if path == "/visit":
            place = {name: given.get(name) for name in ("other", "position", "label")}
            graphrec.record({"type": "click", "user": user, **place})
            return self.go(address({"account": account}))
        return self.show(profile(graphrec, user, account))

    def write(self, graphrec, user, path, given):
        if path == "/join":
            user, session = f"member-{uuid.uuid4().hex[:12]}", secrets.token_hex(16)
            sign_up(graphrec, user, given)
            self.server.sessions[session] = user
            return self.go("/", f"session={session}; HttpOnly; SameSite=Strict")
        if user and path[1:] in ACTIONS:
            if path == "/follow" and not may_see(graphrec, user, given["other"]):  # the page may be old
                return self.show(NO_MEMBER, 404)
            graphrec.record({"type": path[1:], "user": user, "other": given["other"]})
        return self.go(address(given))

    def answer(self, handler, form):
        # Not `SimpleCookie`, which drops every cookie if one holds a space or JSON.
        cookies = dict(parse_qsl(self.headers.get("Cookie", "").replace("; ", ";"), separator=";"))
        user = self.server.sessions.get(cookies.get("session"))
        try:
            handler(self.server.graphrec, user, urlsplit(self.path).path, dict(parse_qsl(form)))
        except HTTPError as error:
            status = {404: 404, 422: 400}.get(error.code, 502)  # these two come of what the member sent
            self.show(f"<p>graphrec says: {escape(json.load(error)['error'])}", status)
        except (OSError, HTTPException):
            self.show("<p>graphrec does not answer. Is <code>graphrec serve</code> running?", 502)
        except (KeyError, ValueError):
            self.show("<p>Something is missing or wrong in this request.", 400)

    def show(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((HEAD + body).encode())

    def go(self, place, cookie=None):
        self.send_response(303)
        self.send_header("Location", place)
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--graphrec", default="http://127.0.0.1:8000", help="where `graphrec serve` listens")
    parser.add_argument("--port", type=int, default=8080)
    args = parser.parse_args()
    if "GRAPHREC_TOKEN" not in os.environ:
        parser.error("Set GRAPHREC_TOKEN to the token of `graphrec serve`.")
    with ThreadingHTTPServer(("127.0.0.1", args.port), Pages) as server:
        server.graphrec, server.sessions = Graphrec(args.graphrec, os.environ["GRAPHREC_TOKEN"]), {}
        print(f"The site is at http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
