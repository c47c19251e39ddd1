"""The `crawl` command."""

import os
from typing import Annotated

import typer

from graphrec.cli.shared import Db, Json, opened, show_summary
from graphrec.cli.terminal import say, show_json
from graphrec.errors import OptionError

_TOKENS = "GRAPHREC_MASTODON_TOKEN"  # never a flag, which other users of the machine could read
_INTERRUPTED = 130


def crawl(
    service: Annotated[str, typer.Argument(help="bluesky or mastodon.")],
    accounts: Annotated[
        list[str], typer.Argument(help="Where to start, such as alice.bsky.social or alice@example.social.")
    ],
    minutes: Annotated[
        float, typer.Option(help="The budget. These accounts' own follows are always read to the end.")
    ] = 5,
    max_requests: Annotated[int | None, typer.Option(help="Stop after about this many requests.")] = None,
    server: Annotated[
        list[str] | None,
        typer.Option(help="The service's address. For other Mastodon servers, repeat it as DOMAIN=URL."),
    ] = None,
    directory: Annotated[str | None, typer.Option(help="The address of Bluesky's DID directory.")] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do not resume an unfinished crawl.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Read the public network around some accounts on Bluesky or Mastodon, and store it."""
    main = [address for address in server or () if "=" not in address]
    if len(main) > 1:
        raise OptionError("Give one --server URL, and any others as --server DOMAIN=URL.")
    try:
        with opened(db) as graph:
            summary = graph.crawl(
                service,
                *accounts,
                minutes=minutes,
                max_requests=max_requests,
                server=main[0] if main else None,
                servers=dict(address.split("=", 1) for address in server or () if "=" in address),
                directory=directory,
                tokens=_tokens() if service.lower() == "mastodon" else {},
                restart=restart,
            )
    except KeyboardInterrupt:
        say("Stopped. Run the same command to resume, or add --minutes 0 to store what it has.", aside=True)
        raise typer.Exit(_INTERRUPTED) from None
    show_json(summary) if as_json else show_summary(summary)


def _tokens() -> dict[str, str]:
    pairs = [word.partition("=") for word in os.environ.get(_TOKENS, "").split()]
    if not all("." in domain and token for domain, _, token in pairs):
        raise OptionError(f"Write {_TOKENS} as DOMAIN=TOKEN, so that the token goes only to its own server.")
    return {domain: token for domain, _, token in pairs}
