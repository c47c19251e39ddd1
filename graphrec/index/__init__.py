"""The index: a cache of the store as sparse matrices, on disk and memory-mapped."""

from graphrec.index.core import HUB_BOUND, MODEL_PARTS, Index

__all__ = ["HUB_BOUND", "MODEL_PARTS", "Index"]
