"""What names cannot tell is refused or reported, and a short option says it."""

import json
from datetime import datetime

import pytest

from .loaded import load, refusal, save


def pairs(loaded, table="follows"):
    return " ".join(sorted(map(">".join, loaded[table])))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("followers.csv", "follower_id,user_id,follower_user_id\n1,20,1\n2,30,1\n", "follower could be"),
        ("followers.csv", "follower_id,user_id,follower\n1,20,30\n2,30,40\n", "follower could be"),
        ("followings.csv", "following_id,follower_id,user_id\n1,20,30\n", "or 'user_id'"),
        ("follows.csv", "follower_id,follower,followee\n1,ana,bo\n", "'follower_id' or 'follower'"),
        ("follows.csv", "from,to,source\nana,bo,search\n", "follower could be 'source' or 'from'"),
        ("blocks.csv", "blocked_id,user_id,blocked_user_id\n1,20,30\n", "target could be"),
        ("users.csv", "id,account_id\n1,109\n2,110\n", "id could be 'id' or 'account_id'"),
        ("posts.csv", "id,post_id,user_id,text\n1,70,2,hi\n", "id could be 'id' or 'post_id'"),
        ("posts.csv", "id,user_name,screen_name,text\n1,Ana B,ana,hi\n", "author could be"),
        ("follows.csv", "FollowerID,FollowerMemberID,FollowedID\n1,7,8\n2,7,9\n3,8,9\n", "follower could be"),
        ("friends.csv", "friend_id,user_id,user_id2\n1,7,8\n2,7,9\n3,8,9\n", "followee could be"),
        ("posts.csv", "id,user_id,body,caption\n1,2,hi,a cat\n", "text could be 'body' or 'caption'"),
    ],
)
def test_two_columns_that_could_fill_a_role_are_refused(name, text, words):
    assert words in refusal(save(name, text))


@pytest.mark.parametrize(
    "text",
    [
        "source,source_name,target,target_name\na,Ana,b,Bo\n",
        "follower,followee,source\na,b,search\n",
        "follower_id,followee_id,follower_name,source\na,b,Ana,search\n",
        "follower_id,followee_id,follower_user_id\na,b,a\n",
        "source,target,start,end\na,b,2024-01-01,2024-02-01\n",
        "source,target,start,end\na,b,2020,2024\n",
        "follower,followee,source_id,account_id\na,b,5,6\n",
        "follower_id,followee_id,followers,following\na,b,50,1\n",
    ],
)
def test_a_column_that_names_no_further_account_is_no_rival(text):
    assert pairs(load(save("follows.csv", text))) == "a>b"


def test_examples_are_few_short_escaped_and_never_secrets():
    rows = "".join(f"{name},{'x' * 99}\x1b,hunter2,{name}@x.org,10.0.0.1\n" for name in "abcd")
    message = refusal(save("follows.csv", "wer,wem,password,E-Mail,sign_up_ip\n\x1b[2J" + rows))
    assert f"'wer' ('\\x1b[2Ja', 'b', 'c'); 'wem' ('{'x' * 24}...'); 'password' (not shown)" in message
    assert "'E-Mail' (not shown); 'sign_up_ip' (not shown)" in message


SITE = (
    "id,shy,open,moved_to,confirmed_at\na,no,t,,2024-01-01\nb,yes,t,,2024-01-01\nc,no,f,NULL,\nd,,t,x,2024\n"
)


def test_unknown_yes_or_no_columns_of_users_get_a_line_of_their_own():
    others, flags = load(save("users.csv", SITE)).notices
    assert "columns not read: 'moved_to', 'confirmed_at'." in others
    assert "discoverable=empty:NAME" in others
    assert "hide nobody until named: 'shy', 'open'." in flags
    assert "discoverable=not:NAME" in flags


def test_no_unread_column_goes_unnamed():
    header = "id,a,b,c,d,e,f,g,h,moved_to,privacy\n"
    assert "'moved_to', 'privacy'." in load(save("users.csv", header + "1,,,,,,,,,,2\n")).notices[0]


@pytest.mark.parametrize(
    ("flag", "said", "values"),
    [
        ("discoverable", "not:shy", [True, False, True, None]),
        ("private", "not:open", [False, False, True, False]),
        ("discoverable", "empty:moved_to", [True, True, True, False]),
        ("suspended", "filled:moved_to", [False, False, False, True]),
        ("discoverable", "filled:confirmed_at", [True, True, False, True]),
        ("discoverable", "open, not:shy,empty:Moved To", [True, False, False, False]),
    ],
)
def test_a_flag_from_other_columns(flag, said, values):
    assert load(save("users.csv", SITE), columns={flag: said}).column("users", flag) == values


def test_a_condition_never_lifts_the_flags_own_column():
    path = save("users.csv", "id,discoverable,shy\na,f,f\nb,t,t\nc,t,f\n")
    loaded = load(path, columns={"discoverable": "not:shy"})
    assert loaded.column("users", "discoverable") == [False, False, True]
    assert loaded.notices == ["users.csv: hidden, so stored as not discoverable: 1."]


@pytest.mark.parametrize(
    ("text", "said", "flag", "values"),
    [
        (
            "id,Is Explorable,shy\na,f,f\nb,t,t\nc,t,f\n",
            "discoverable=not:shy",
            "discoverable",
            [False, False, True],
        ),
        (
            "id,discoverable,open\na,f,t\nb,t,f\nc,t,t\n",
            "discoverable=open",
            "discoverable",
            [False, False, True],
        ),
        ("id,banned\na,t\nb,f\n", "indexable=not:banned", "suspended", [True, None]),
        ("id,private\na,t\nb,f\n", "indexable=not:private", "private", [True, False]),
        ("id,deleted\na,by admin\nb,\n", "suspended=filled:deleted", "suspended", [True, False]),
    ],
)
def test_naming_a_flag_only_hides_more(text, said, flag, values):
    assert load(save("users.csv", text), columns=dict([said.split("=")])).column("users", flag) == values


def test_the_manuals_own_names_are_not_doubted():
    assert list(load(save("users.csv", "id,handle,uid,did\n1,ana,77,did:plc:a\n"))["users"]) == ["1"]
    assert load(save("tweets.csv", "id,author,text,user_id\n1,ana,hi,7\n")).column("tweets", "author") == [
        "ana"
    ]


def test_a_table_for_several_files_never_turns_blocks_into_follows():
    files = [save(name, "account_id,target_account_id\n1,2\n") for name in ("ties.csv", "blocked.csv")]
    assert "blocked.csv is not named like follows" in refusal(*files, table="follows")


def test_a_friendship_that_is_blocked_is_a_block():
    loaded = load(save("friends.csv", "user_id,friend_id,status\n1,2,accepted\n4,1,blocked\n"), mutual=True)
    assert (pairs(loaded), pairs(loaded, "blocks")) == ("1>2 2>1", "4>1")


def test_a_target_that_is_no_user_is_left_out():
    text = "user_id,target_id,target_type\n1,2,User\n1,3,Post\n"
    assert pairs(load(save("follows.csv", text))) == "1>2"
    assert [row["target"] for row in load(save("likes.csv", text)).rows["interactions"]] == ["2"]


def test_a_condition_holds_where_json_leaves_its_key_out():
    path = save("users.jsonl", [{"id": "a", "confirmed": "today"}, *({"id": n} for n in range(9000))])
    loaded = load(path, columns={"discoverable": "filled:confirmed"})
    assert loaded.column("users", "discoverable") == [True] + [False] * 9000


def test_a_condition_that_cannot_be_checked_is_refused():
    path = save("users.csv", SITE)
    assert "not:shy,empty:movd" in refusal(path, columns={"discoverable": "not:shy,empty:movd"})
    assert "line 5: moved_to 'x' is neither" in refusal(path, columns={"discoverable": "not:moved_to"})


def test_a_bad_cell_in_a_row_that_is_left_out_hides_no_later_one():
    text = "id,author,text,deleted,visibility\n1,a,x,t,odd\n2,a,secret,f,direct\n3,a,y,f,public\n"
    assert list(load(save("tweets.csv", text))["tweets"]) == ["3"]


def test_mutual_follows_begin_and_end_both_ways(embedded):
    def stored(table):
        return sorted(">".join(list(row.values())[:2]) for row in embedded.store.rows(table).to_pylist())

    text = "user_id,friend_id,status\n1,2,accepted\n3,1,accepted\n1,4,pending\n"
    embedded.load(save("friendships.csv", text), save("blocks.csv", "user,target\n5,6\n"), mutual=True)
    assert stored("follows") == ["1>2", "1>3", "2>1", "3>1"]
    assert (stored("requests"), stored("blocks")) == (["1>4"], ["5>6"])
    embedded.load(save("friendships.csv", text.replace("3,1,accepted", "3,1,removed")), mutual=True)
    assert stored("follows") == ["1>2", "2>1"]


def test_lists_of_friends_can_be_mutual():
    assert pairs(load(save("users.jsonl", [{"id": "a", "friends": ["b"]}]), mutual=True)) == "a>b b>a"


def test_posts_without_an_id_are_told_apart_by_their_content(embedded):
    def texts():
        return sorted(embedded.store.rows("tweets")["text"].to_pylist())

    may = save("may/posts.csv", "user,text,date\nana,hi,2024-05-01\nana,hi,2024-05-02\nbo,hi,2024-05-01\n")
    embedded.load(may)
    embedded.load(save("june/posts.csv", "user,text,date\nana,yo,2024-06-01\n"))
    embedded.load(may)
    assert texts() == ["hi", "hi", "hi", "yo"]
    embedded.load(save("posts.csv", "date;private;text;user\n1 June 2024;yes;yo;ana\n"))
    assert texts() == ["hi", "hi", "hi"]


def test_a_posts_id_does_not_depend_on_how_its_accents_and_spaces_are_saved():
    assert len(load(save("posts.csv", "user,text\nana,un caf\xe9\nana,un\xa0cafe\u0301\n"))["tweets"]) == 1


def test_text_without_an_id_is_not_taken_for_posts_unless_it_is_called_so():
    path = save("messages.csv", "user_id,room,message\n1,2,secret\n")
    assert "fit no table" in refusal(path)
    assert "fit no table" in refusal(save("draft_posts.csv", "user_id,body\n1,secret\n"))
    assert load(path, table="tweets").column("tweets", "author") == ["1"]


def test_rs_vectors():
    cells = ['c("jazz", "sax, alto", NA)', "character(0)", "NA", "deep sea"]
    posts = "".join(f"{n}\ta\tx\t{cell}\n" for n, cell in enumerate(cells))
    loaded = load(save("tweets.tsv", "id\tauthor\ttext\ttags\n" + posts))
    assert loaded.column("tweets", "tags") == [["jazz", "sax, alto"], [], None, ["deep sea"]]
    tags = save("user_tags.tsv", 'user\ttag\na\tc("jazz", "sax")\nb\tcharacter(0)\n')
    assert pairs(load(tags), "user_tags") == "a>jazz a>sax"
    assert "line 2: tag" in refusal(save("user_tags.tsv", "user\ttags\na\t{jazz,sax}\n"))
    users = "id\tname\tfollowing\n1\tA\tc(2, 4)\n2\tB\tinteger(0)\n3\tC\t1\n4\tD\tNA\n"
    assert pairs(load(save("users.tsv", users))) == "1>2 1>4 3>1"
    assert "line 6: followee" in refusal(save("users.tsv", users + "5\tE\t1:3\n"))


@pytest.mark.parametrize("cell", ['list("a", "b")', 'c("a", "b', 'c(x = "a")', "('a', 'b')", "{'a', 'b'}"])
def test_a_list_in_another_form_makes_no_tags(cell):
    assert "line 2: tags" in refusal(save("lists.tsv", f"id\ttags\n1\t{cell}\n"))
    assert "line 2: tag" in refusal(save("user_tags.tsv", f"user\ttags\n1\t{cell}\n"))


def test_twarc_csv_reads_as_twarcs_json_does():
    def row(id, author, text, lang="en", reply="", repost="", mentions=()):
        cells = id, author, "2024-01-01", text, lang, reply, repost, json.dumps(mentions), f"u{author}"
        return "\t".join(map(str, cells)) + "\n"

    header = "id author_id created_at text lang in_reply_to_user_id retweeted_user_id entities.mentions"
    rows = [
        row(7, 1, "R&amp;B &lt;3 &amp;lt;", "und", reply=2, mentions=["@u2", "@U3", "@u1", "@stranger"]),
        row(8, 2, "hi", repost=1, mentions=["@u3"]),
        row(9, 3, "yo"),
    ]
    loaded = load(save("x.tsv", header.replace(" ", "\t") + "\tauthor.username\n" + "".join(rows)))
    assert loaded["tweets"]["7"] == {
        "id": "7",
        "author": "1",
        "text": "R&B <3 &lt;",
        "created_at": datetime(2024, 1, 1),
    }
    found = [
        (each["user"], each["kind"], each["target"], each["key"]) for each in loaded.rows["interactions"]
    ]
    assert found == [("1", "reply", "2", "7"), ("1", "mention", "3", "7"), ("2", "repost", "1", "8")]
    assert loaded.notices == ["Mentioned handles that were left out, as their ids are not known: 1."]
