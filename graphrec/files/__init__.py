"""Atomic file output, and the scratch folders in which files are drafted."""

import os

PathLike = str | os.PathLike[str]
