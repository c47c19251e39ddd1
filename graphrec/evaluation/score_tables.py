"""One strategy's figures for each tested user and for each group, as Arrow tables."""

from typing import Any

import numpy as np
import pyarrow as pa

from graphrec.evaluation.exposure import Exposure
from graphrec.evaluation.groups import Groups
from graphrec.evaluation.splits import Split
from graphrec.matrices.sparse import Array
from graphrec.tables import TEXT


def per_user(name: str, split: Split, groups: Groups | None, scores: dict[str, Array]) -> pa.Table:
    users = split.accounts_tested
    keys = {"user": split.index.accounts.table["id"].take(users).cast(TEXT)}
    if split.moments is not None:
        keys["at"] = pa.array(split.moments)
    if groups:
        keys["group"] = groups.names.take(groups.numbers[users])
    return _table(name, keys, scores)


def per_group(
    name: str, split: Split, groups: Groups, exposure: Exposure, scores: dict[str, Array], lists: Array
) -> pa.Table:
    users = split.accounts_tested
    figures = {
        **groups.sizes(exposure.eligible),
        **groups.accuracy(users, scores, split.setup.headline),
        **groups.exposure(users, lists),
        **{f"follows_{key}": values for key, values in groups.exposure(users, exposure.followed).items()},
    }
    return _table(name, {"group": groups.names}, figures)


def _table(name: str, keys: dict[str, Any], figures: dict[str, Array]) -> pa.Table:
    """NaN, where a figure does not apply, becomes null."""
    table = pa.table(
        keys | {key: pa.array(np.round(each, 6), from_pandas=True) for key, each in figures.items()}
    )
    return table.add_column(0, "name", pa.repeat(pa.scalar(name, TEXT), len(table)))
