"""A small network, drawn by hand, with markup wherever a user can type."""

import html

from networks import follows, store, tagged

NAME = '<img src=x onerror="window.ran=1">Cy'
BIO = "<script>window.ran=1</script><b>bold</b> &amp; more"
_BIO_AS_HTML = f"<p>{html.escape(BIO)}</p>"
TAG = "<i>jazz</i>"
ODD_ID = "a/b?c#d&e=%41"
NAMES = {
    "jg": "José García",
    "ob": "Pat O’Brien",
    "mj": "Mary Jane Watson",
    "ro": "Rosemary Watson-Łuk",
    "tr": "İpek Işık",
    "el": "ΝΙΚΟΣ",
    "de": "Jürgen Weiß",
    "ja": "山田 太郎",
}
SMITHS = 53


def settle(graph, more_follows="", **more):
    """Ann's friends lead to cy (3 open paths), dee (2) and eve (1). Pia is private; Hal hides his follows."""
    users = [
        {"id": "ann", "handle": "Ann_A", "name": "Ann Archer", "bio": _BIO_AS_HTML},
        {"id": "cy", "name": NAME, "bio": _BIO_AS_HTML, "url": "javascript:window.ran=1"},
        {"id": "dee", "name": "Dee Annis", "url": "https://example.org/dee"},
        {"id": "pia", "name": "Pia Annan", "private": True},
        {"id": "hal", "hides_follows": True},
        {"id": "opted", "name": "Ann Out", "discoverable": False},
        {"id": "f1", "handle": "<u>one</u>"},
        {"id": "shy", "hides_follows": True},
        *more.pop("users", ()),
    ]
    store(
        graph,
        users=users,
        follows=follows(
            "ann>f1,f2,f3,pia,hal f1>cy,dee,eve,blocker,opted f2>cy,dee,ann f3>cy,shy "
            f"pia>cy,ann hal>cy,ann fan>ann,cy cy>f3,pia shy>f1,ann {ODD_ID}>f1 opted>ann,cy golfer>fan "
            + more_follows
        ),
        user_tags=tagged(
            ann=f"{TAG} solo", f1=f"{TAG} chess", f2="kites", fan="golf", cy=TAG, eve="chess", golfer="golf"
        ),
        blocks=[{"user": "blocker", "target": "ann"}],
        **more,
    )
    return graph


def crowd(graph):
    """The town, with a second source of interests, and with people for the finder who know none of it."""
    names = NAMES | {f"smith{number:02}": f"Jo Smith {number}" for number in range(SMITHS)}
    users = [{"id": user, "name": name} for user, name in names.items()]
    users += [{"id": "wide", "name": "W" * 300, "handle": "w" * 300, "bio": "W" * 3000}, {"id": "4711"}]
    for row in users[len(NAMES) :]:
        row["bio"] = row.get("bio", "") + " #rowing"
    rowers = " ".join(f"smith{number:02}>smith{number + 1:02}" for number in range(SMITHS - 1))
    members = [{"list": "l", "user": user} for user in ("ann", "cy", "f1")]
    return settle(graph, rowers, users=users, lists=[{"id": "l", "name": "bakers"}], list_members=members)
