"""The web app and its JSON API. Like the command line, it only translates."""
