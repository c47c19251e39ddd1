"""The manual against the product: its examples run, its flags exist and its links lead somewhere."""

import csv
import re
import shlex
from pathlib import Path

import pytest
import typer.main

import graphrec
from graphrec.cli import app

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def commands_in(page):
    lines = re.findall(r"^(?:    )?graphrec (.*)$", "\n".join(_code(page)), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def _code(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    return re.findall(r"```sh\n(.*?)```", text, re.DOTALL) + re.findall(
        r"^    graphrec .*", text, re.MULTILINE
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_flags_exist(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link
    for name, *words in commands_in(page):
        flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= flags, name


def test_every_command_is_shown_and_every_page_is_listed():
    assert {words[0] for page in PAGES for words in commands_in(page)} == set(COMMANDS)
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_walk_through_does_what_it_says(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "walkthrough.md"
    for name, rows in re.findall(
        r"`(\w+\.\w+)`[^`]*```(?:csv|toml)\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    ):
        Path(name).write_text(rows)
    printed = {" ".join(words): cli(*words).out for words in commands_in(page) if words[0] != "serve"}
    assert re.search("dee .* followed by bo and cy", printed["recommend ana"])
    assert printed["why ana eli"] == "Not suggested: this account is not available as a suggestion.\n"
    assert printed["why bo eli"] == "Not suggested: a rule of this site bars this account.\n"
    rows = csv.reader(Path("suggestions.csv").read_text().splitlines())
    assert [row[2] for row in rows if row[0] == "ana"] == ["dee"]


def shows_its_result(words, printed):
    """On standard output, in a file or in the store. Progress goes to standard error, and is no result."""
    if "--write" in words:
        with graphrec.connect() as graph:
            return graph.store.totals()["suggested"] > 0
    if "--out" in words:
        return Path(words[words.index("--out") + 1]).stat().st_size > 0
    if words[0] in ("recommend", "search", "similar"):
        return re.search(r'^ *1  .*\w|"rank": 1', printed.out, re.MULTILINE)
    return printed.out.strip()


@pytest.mark.slow
def test_the_examples_run_on_the_demo(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = " ".join(cli("demo").out.split())
    sample = re.search(r"```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[1].splitlines()[1:]
    assert sum(line.split()[1] in shown for line in sample) >= len(sample) / 2  # training varies by machine
    monkeypatch.setenv("GRAPHREC_DB", "graphrec-demo.db")
    docs = ROOT / "docs"
    exec(re.search(r"```python\n(.*?)```", (docs / "suggestions.md").read_text("utf-8"), re.DOTALL)[1])
    for page in ("methods.md", "search.md", "reasons.md", "suggestions.md"):
        for words in commands_in(docs / page):
            assert shows_its_result(words, cli(*words)), words
    monkeypatch.setenv("GRAPHREC_DB", "small.db")  # each evaluation trains anew
    cli("demo", "--users", 300, "--db", "small.db")
    for words in commands_in(docs / "evaluation.md"):
        assert ("precision" if "pairs" in words else "nDCG") in cli(*words, "--sample", 30).out
    Path("rules.toml").write_text(
        re.search(r"```toml\n(.*?)```", (docs / "rules.md").read_text("utf-8"), re.DOTALL)[1]
    )
    for words in commands_in(docs / "rules.md"):
        assert shows_its_result(words, cli(*words)), words
