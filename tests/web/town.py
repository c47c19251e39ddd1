"""A small network, drawn by hand, with markup wherever a user can type."""

from networks import follows, store, tagged

NAME = '<img src=x onerror="window.ran=1">Cy'
BIO = "<script>window.ran=1</script><b>bold</b> &amp; more"
TAG = "<i>jazz</i>"
ODD_ID = "a/b?c#d&e=%41"


def settle(graph):
    """Ann's friends lead to cy (3 open paths), dee (2) and eve (1). Pia is private; Hal hides his follows."""
    users = [
        {"id": "ann", "handle": "Ann_A", "name": "Ann Archer", "bio": BIO},
        {"id": "cy", "name": NAME, "bio": BIO, "url": "javascript:window.ran=1"},
        {"id": "dee", "name": "Dee Annis", "url": "https://example.org/dee"},
        {"id": "pia", "name": "Pia Annan", "private": True},
        {"id": "hal", "hides_follows": True},
        {"id": "opted", "name": "Ann Out", "discoverable": False},
        {"id": "f1", "handle": "<u>one</u>"},
    ]
    store(
        graph,
        users=users,
        follows=follows(
            "ann>f1,f2,f3,pia,hal f1>cy,dee,eve,blocker,opted f2>cy,dee,ann f3>cy,shy "
            f"pia>cy,ann hal>cy,ann fan>ann,cy cy>f3,pia shy>f1,ann {ODD_ID}>f1"
        ),
        user_tags=tagged(
            ann=f"{TAG} solo", f1=f"{TAG} chess", f2="kites", fan="golf", cy=TAG, eve="chess", golfer="golf"
        ),
        blocks=[{"user": "blocker", "target": "ann"}],
    )
    store(graph, users=[{"id": "shy", "hides_follows": True}])
    return graph
