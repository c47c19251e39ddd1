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
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

BOX_SIZE = 3
ACTIONS = ("follow", "dismiss", "block")
STYLE = """body { font: 16px/1.5 system-ui; max-width: 40em; margin: 2em auto; padding: 0 1em }
li { margin: 1em 0 } td, th { padding: .2em .5em .2em 0; text-align: left } small, label { display: block }"""
HEAD = f"""<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Community</title><style>{STYLE}</style>
<nav><a href="/">Home</a> · <a href="/report">Report</a></nav>"""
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


def box(graphrec, user, people, label, first=1):
    """Reading suggestions writes nothing, so the site says what it showed."""
    seen = [
        {"other": person["id"], "position": position, "label": label}
        for position, person in enumerate(people, first)
    ]
    graphrec.record(*({"type": "shown", "user": user, **each} for each in seen))
    buttons = " ".join(f'<button formaction="/{action}">{action.capitalize()}</button>' for action in ACTIONS)
    items = "".join(
        f"""<li><a href="/visit?{escape(urlencode(each))}">{escape(name_of(person))}</a>
        <small>{"" if label == "names" else escape(person["reason"])}</small>
        <form method="post"><input type="hidden" name="other" value="{escape(person["id"])}">
        {buttons}</form>"""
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
    """`profile` answers as the account itself, so the site asks the finder, which obeys the rules."""
    return any(person["id"] == account for person in graphrec.ask("people", q=account, user=user))


def home(graphrec, user, offset):
    people = graphrec.ask("suggestions", user=user, k=BOX_SIZE, offset=offset)
    more = f'<a href="/?offset={offset + BOX_SIZE}">More</a>' if people else ""
    return f"<h1>Who to follow</h1>{box(graphrec, user, people, variant(user), offset + 1)}{more}"


def profile(graphrec, user, account):
    person = graphrec.ask("profile", user=account, terms=0)
    similar = graphrec.ask("similar", account=account, user=user, k=BOX_SIZE)
    about = f"<h1>{escape(name_of(person))}</h1><p>{escape(person['bio'] or '')}"
    follow = f'<button value="{escape(person["id"])}" name="other" formaction="/follow">Follow</button>'
    about += f'<form method="post">{follow}</form>'
    return f"{about}<h2>Similar accounts</h2>{box(graphrec, user, similar, 'similar')}"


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
        if path == "/visit":
            place = {name: given.get(name) for name in ("other", "position", "label")}
            graphrec.record({"type": "click", "user": user, **place})
            return self.go(f"/profile?{urlencode({'account': given['other']})}")
        if path == "/profile":
            if not may_see(graphrec, user, given["account"]):
                return self.show("<p>There is no such member.", 404)
            return self.show(profile(graphrec, user, given["account"]))
        return self.show(home(graphrec, user, int(given.get("offset", 0))))

    def write(self, graphrec, user, path, given):
        if path == "/join":
            user, session = f"member-{uuid.uuid4().hex[:12]}", secrets.token_hex(16)
            sign_up(graphrec, user, given)
            self.server.sessions[session] = user
            return self.go("/", f"session={session}; HttpOnly; SameSite=Strict")
        if user and path[1:] in ACTIONS:
            graphrec.record({"type": path[1:], "user": user, "other": given["other"]})
        return self.go("/")

    def answer(self, handler, form):
        cookie = SimpleCookie(self.headers["Cookie"]).get("session")
        user = self.server.sessions.get(cookie and cookie.value)
        try:
            handler(self.server.graphrec, user, urlsplit(self.path).path, dict(parse_qsl(form)))
        except HTTPError as error:
            self.show(f"<p>graphrec says: {escape(json.load(error)['error'])}", 502)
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
