import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from select import select

import postgres_server as launcher
import pytest

from graphrec.errors import InputError
from graphrec.progress import SILENT
from graphrec.reading import read_any
from graphrec.tables import utc_now

from .loaded import load, refusal, save

SITE = """
CREATE TABLE people (id bigint, nick text, listed boolean);
CREATE TABLE ties (a bigint, b bigint);
INSERT INTO people VALUES (1, 'ana', true), (2, 'bo', false), (3, 'cy', NULL);
INSERT INTO ties VALUES (1, 2), (2, 3);
"""
USERS = "SELECT id, nick AS handle, listed AS discoverable FROM people"
FOLLOWS = "SELECT a AS follower, b AS followee FROM ties"
MANY = "SELECT n AS follower, {} AS followee FROM generate_series(1, 100000) n"


@pytest.fixture
def site(postgres):
    postgres.sql(SITE)
    return postgres


def source(uri, **queries):
    lines = (f"{table} = {json.dumps(query)}\n" for table, query in queries.items())
    return save("source.toml", f'uri = "{uri}"\n[tables]\n{"".join(lines)}')


def follows_in(graph):
    return sorted((row["follower"], row["followee"]) for row in graph.store.rows("follows").to_pylist())


def test_a_sync_follows_the_database(site, cli, embedded_db, embedded):
    path = source(site.uri().replace("postgresql:", "postgres:"), users=USERS, follows=f"{FOLLOWS} -- all")
    printed = cli("load", path, "--sync", "--db", embedded_db)
    assert site.server.password not in printed.out + printed.err
    assert follows_in(embedded) == [("1", "2"), ("2", "3")]
    users = embedded.store.rows("users").to_pylist()
    assert {row["handle"]: row["discoverable"] for row in users} == {"ana": True, "bo": False, "cy": None}

    site.sql("UPDATE ties SET a = 1")
    cli("load", path, "--sync", "--yes", "--format", "postgresql", "--db", embedded_db)
    assert follows_in(embedded) == [("1", "2"), ("1", "3")]


def test_an_empty_result_empties_its_table_only_if_confirmed(site, embedded):
    path = source(site.uri(), follows=f"{FOLLOWS};\n")
    embedded.load(path, sync=True)
    site.sql("DELETE FROM ties")
    with pytest.raises(InputError, match="would delete 2 follows"):
        embedded.load(path, sync=True)
    embedded.load(path, sync=True, yes=True)
    assert follows_in(embedded) == []


def test_user_without_quotes_is_refused_and_posts_need_no_id(site):
    assert 'Write "user"' in refusal(source(site.uri(), blocks="SELECT user, b AS target FROM ties"))
    posts = load(source(site.uri(), tweets="SELECT id AS author, nick AS text FROM people"))
    assert posts.column("tweets", "text") == ["ana", "bo", "cy"]


def test_a_query_may_return_the_columns_that_are_named_as_attributes(site):
    users = """SELECT id, id * 1.5 AS "Team ""A"" ", listed AS is_minor, 'F' AS "group",
        '2024-03-01'::date AS created_at FROM people"""
    path = source(site.uri(), users=users, follows=FOLLOWS)
    assert "name it with --attribute" in refusal(path, attributes=["group"])
    found = load(path, attributes=["team a", "is_minor", "group"])["users"]
    assert json.loads(found["1"]["attributes"]) == {"team a": "1.5", "is_minor": "true", "group": "F"}
    assert (json.loads(found["3"]["attributes"])["is_minor"], found["3"]["created_at"].day) == (None, 1)
    assert "no column 'attributes'" in refusal(source(site.uri(), users="SELECT 1 AS id, '{}' AS attributes"))


def test_types_of_real_schemas(postgres):
    postgres.sql(
        f"""CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('calm', 'wild'); CREATE DOMAIN day AS date;
        ALTER DATABASE {postgres.name} SET timezone = 'Asia/Tokyo'"""
    )
    uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    queries = {
        "users": f"""SELECT '{uuid}'::uuid AS id, 'Ana'::citext AS handle, 'calm'::mood AS location,
            '"Hi, é"'::jsonb AS bio, 'null'::jsonb AS name, 'false'::json AS discoverable, 1::smallint AS bot,
            NULL::boolean AS private, 12::numeric AS followers, '2024-03-01'::day AS last_active""",
        "follows": """SELECT 9223372036854775807 AS follower, n::numeric(30) AS followee, since::timestamptz
            FROM (VALUES (123456789012345678901234567890, '2024-03-01 13:00+01'), (2, 'infinity'),
                (3, '-infinity')) v(n, since)""",
        "blocks": """SELECT 1 AS "user", 2 AS target, '2024-03-01 13:00:00.5'::timestamp AS at""",
        "mutes": """SELECT 1 AS "user", 2 AS target, 'infinity'::date AS at""",
        "tweets": """SELECT 7 AS id, 1 AS author, 'hi' AS text, '{"free jazz",NULL,b}'::citext[] AS tags""",
        "lists": """SELECT 'l'::char(4) AS id, '["a,b", "c"]'::jsonb AS tags""",
        "user_tags": """SELECT 1 AS "user", 'wild'::mood AS tag, 0.25 AS weight""",
    }
    ana = {"id": uuid, "handle": "Ana", "location": "calm", "bio": "Hi, é", "discoverable": False}
    big = "9223372036854775807"
    assert load(source(postgres.uri(), **queries)).rows == {
        "users": [ana | {"bot": True, "followers": 12, "last_active": datetime(2024, 3, 1)}],
        "follows": [
            {"follower": big, "followee": "1234567890" * 3, "since": datetime(2024, 3, 1, 12)},
            {"follower": big, "followee": "2"},
            {"follower": big, "followee": "3"},
        ],
        "blocks": [{"user": "1", "target": "2", "at": datetime(2024, 3, 1, 13, 0, 0, 500_000)}],
        "mutes": [{"user": "1", "target": "2"}],
        "tweets": [{"id": "7", "author": "1", "text": "hi", "tags": ["free jazz", "b"]}],
        "lists": [{"id": "l", "tags": ["a,b", "c"]}],
        "user_tags": [{"user": "1", "tag": "wild", "weight": 0.25}],
    }


def test_rows_are_counted_across_batches(postgres):
    wide = "SELECT nullif(n, 39999) AS id, repeat('x', 1000) AS bio FROM generate_series(1, 40000) n"
    assert "source.toml, users, row 39999: id is empty" in refusal(source(postgres.uri(), users=wide))


def test_all_tables_come_from_one_snapshot_whose_moment_dates_the_load(site, embedded):
    """While `users` is read, one follow is made in the database and another is recorded as an event."""
    site.sql("CREATE SEQUENCE gate")  # a sequence is outside every snapshot
    site.sql(
        """CREATE FUNCTION wait() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT (SELECT is_called FROM gate) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN true; END $$"""
    )
    embedded.load(source(site.uri(), users=USERS))
    embedded.record([{"type": "follow", "user": "3", "other": "2"}])  # older than the snapshot, so it ends
    path = source(site.uri(), users=f"{USERS} WHERE wait()", follows=FOLLOWS)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(embedded.load, path, sync=True, yes=True)
        while not (loading.done() or site.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")):
            time.sleep(0.02)
        try:
            embedded.record([{"type": "follow", "user": "1", "other": "3"}])
        finally:
            site.sql("INSERT INTO ties VALUES (3, 1); SELECT nextval('gate')")
        loading.result()
    assert follows_in(embedded) == [("1", "2"), ("1", "3"), ("2", "3")]


def test_a_standby_is_dated_by_what_it_has_replayed(site, embedded):
    with launcher.running(primary=site.server) as standby:
        before = utc_now()
        site.sql("DELETE FROM ties")
        while standby.sql("SELECT count(*) FROM ties", site.name) != "0":
            time.sleep(0.02)
        after = utc_now()
        batches, job = read_any(
            [source(standby.uri(site.name), users=USERS)], {}, SILENT, embedded.store, True
        )
        list(batches)
    assert before < job.as_of().at < after


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("DELETE FROM people RETURNING id", "Give one SELECT statement"),
        ("WITH gone AS (DELETE FROM people RETURNING id) SELECT id FROM gone", "data-modifying"),
        ("SELECT 1 AS id; COMMIT; DELETE FROM people", "Give one SELECT statement"),
        ("SELECT 1 AS id) a; COMMIT; DELETE FROM people; SELECT * FROM (SELECT 1", "multiple commands"),
        ("SELECT purge() AS id", "read-only transaction"),
        ("SELECT set_config('transaction_read_only', 'off', true) AS id, purge() AS bio", "read-write mode"),
        ("SELECT id FROM persons", 'relation "persons" does not exist'),
        ("SELECT id, listed AS discoverible FROM people", "users has no column 'discoverible'"),
        ("SELECT id, nick AS username FROM people", "users has no column 'username'"),
        ("SELECT nick AS handle FROM people", "users needs id"),
        ("SELECT id, nick AS id FROM people", "two columns are called 'id'"),
        ("SELECT id, nick AS private FROM people", "row 1: private 'ana' is neither true nor false"),
    ],
)
def test_a_wrong_query_is_named_and_changes_nothing(site, query, words):
    site.sql("CREATE FUNCTION purge() RETURNS int LANGUAGE sql AS 'DELETE FROM people; SELECT 1'")
    message = refusal(source(site.uri(), users=query))
    assert message.startswith("source.toml, users")
    assert words in message
    assert site.sql("SELECT count(*) FROM people") == "3"


def test_every_query_is_planned_before_any_is_run(site):
    fails_when_run = "SELECT 1 / (n - 1) AS id FROM generate_series(1, 2) n"
    message = refusal(source(site.uri("graphrec"), users=fails_when_run, follows=FOLLOWS))
    assert message.startswith(
        "source.toml, follows: cannot read from PostgreSQL: permission denied for table"
    )


def test_rows_that_a_policy_would_hide_are_not_missed_in_silence(site):
    site.sql("GRANT SELECT ON ties TO graphrec; ALTER TABLE ties ENABLE ROW LEVEL SECURITY")
    assert "row-level security" in refusal(source(site.uri("graphrec"), follows=FOLLOWS))


@pytest.mark.parametrize(
    ("followee", "words"),
    [
        ("CASE WHEN n < 90000 THEN 0 ELSE pg_terminate_backend(pg_backend_pid())::int END", "terminating"),
        ("0 / (90000 - n)", "division by zero"),
    ],
)
def test_a_failure_between_rows_stores_nothing(site, embedded, followee, words):
    embedded.load(source(site.uri(), follows=FOLLOWS))
    with pytest.raises(InputError, match=f"follows: cannot read from PostgreSQL: {words}"):
        embedded.load(source(site.uri(), follows=MANY.format(followee)), sync=True, yes=True)
    assert follows_in(embedded) == [("1", "2"), ("2", "3")]


def test_a_connection_that_is_cut_without_a_word(site):
    def relay(listener):
        with (
            listener.accept()[0] as client,
            socket.create_connection(("127.0.0.1", site.server.port)) as server,
        ):
            received = 0
            while received < 1_000_000:
                for end in select([client, server], [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    (server if end is client else client).sendall(data)
                    received += len(data)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(30)
        for _ in range(2):  # the driver connects once to learn the server's types, and again to read
            pool.submit(relay, listener)
        uri = f"postgresql://postgres@127.0.0.1:{listener.getsockname()[1]}/{site.name}"
        message = refusal(source(uri, follows=MANY.format(0)))
    assert message.startswith("source.toml, follows: cannot read from PostgreSQL")
    assert "server closed the connection" in message


def test_the_login_comes_from_libpq(site, monkeypatch, tmp_path):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    message = refusal(source(site.uri(), follows=FOLLOWS))
    assert "password authentication failed" in message
    assert "hunter2" not in message

    monkeypatch.delenv("PGPASSWORD")
    save("pgpass", f"*:*:*:postgres:{site.server.password}\n").chmod(0o600)
    save("services", f"[site]\nhost=127.0.0.1\nport={site.server.port}\nuser=postgres\ndbname={site.name}\n")
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    assert len(load(source("postgresql://?service=site", follows=FOLLOWS))["follows"]) == 2


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def test_a_server_that_is_down(closed_port):
    uri = f"postgresql://{closed_port}/site?user=me@example.org"
    assert "Connection refused" in refusal(source(uri, follows=FOLLOWS))


def test_a_server_that_never_answers(monkeypatch):
    monkeypatch.delenv("PGCONNECT_TIMEOUT", raising=False)
    monkeypatch.setattr("graphrec_loaders.databases.postgresql.CONNECT_SECONDS", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/site"
        assert "timeout expired" in refusal(source(uri, follows=FOLLOWS))


def test_a_missing_driver_names_the_extra(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    assert "graphrec[postgres]" in refusal(source(f"postgresql://{closed_port}/site", follows=FOLLOWS))


@pytest.mark.parametrize(
    "settings",
    [
        'uri = "postgresql://me@{}/site"\npassword = "hunter2"',
        'uri = "postgresql://me:hunter2@{}/site"',
        'uri = "postgresql://me:hunter2/?#@{}/site"',
        'uri = "postgresql://{}/site?password=hunter2"',
        'uri = "postgresql://{}/site?sslmode=require&pass%77ord=hunter2"',
        'uri = "postgresql://{}/site?sslpassword=hunter2"',
        'uri = "postgresql+psycopg://me:hunter2@{}/site"',
        'uri = "host={} password=hunter2"',
    ],
)
def test_a_password_in_the_file_is_refused_and_not_shown(settings, closed_port):
    message = refusal(save("source.toml", f'{settings.format(closed_port)}\nmapping = "mastodon"'))
    assert "keep the password out of the file" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('mapping = "mastodon"', 'reads PostgreSQL. Set uri = "postgresql://'),
        ('uri = "postgresql://{}"\nmapping = "twitter-v2"', "reads Neo4j"),
        ('uri = "postgresql://{}"\nusername = "me"', "postgresql://USER@HOST/DATABASE, the settings are uri"),
        ('uri = "postgresql://{}"', 'follows = "SELECT'),
    ],
)
def test_a_wrong_source_file(text, words, closed_port):
    assert words in refusal(save("source.toml", text.format(closed_port)))
