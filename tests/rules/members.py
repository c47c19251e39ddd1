"""Rows of `users` with attributes."""

from graphrec.attributes import as_cell

WORKSPACES = {"same": ["workspace"]}


def member(name, **attributes):
    return {"id": name, "attributes": as_cell({key: value for key, value in attributes.items() if value})}


def members(**workspaces):
    """`w1="a b"`: a and b are in the workspace w1."""
    return [member(name, workspace=place) for place, names in workspaces.items() for name in names.split()]
