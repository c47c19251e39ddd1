"""Suggestions as a table in a notebook. Users' text stays text."""

from collections.abc import Sequence
from html import escape

from graphrec.results import Suggestion, web_link

_HEADERS = ("#", "account", "name", "score", "reason")


def html_table(suggestions: Sequence[Suggestion]) -> str:
    if not suggestions:
        return "<p>No suggestions.</p>"
    rows = "".join(_row("td", _cells(each)) for each in suggestions)
    # The classes keep Jupyter from reading $...$ in a name as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead>{_row("th", _HEADERS)}</thead>'
        f"<tbody>{rows}</tbody></table>"
    )


def _cells(each: Suggestion) -> list[str]:
    account = escape(each.handle or str(each.id))
    if link := web_link(each.url):
        account = f'<a href="{escape(link)}" target="_blank" rel="noopener noreferrer">{account}</a>'
    return [str(each.rank), account, escape(each.name or ""), f"{each.score:.4g}", escape(each.reason)]


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells) + "</tr>"
