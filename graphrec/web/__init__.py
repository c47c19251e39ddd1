"""The web app and its JSON API. It parses requests; the work is in `graphrec.client`."""
