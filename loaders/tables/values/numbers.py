"""Numbers with either decimal mark and any grouping. A column keeps to one way of writing them."""

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.tables import COUNT, NUMBER

from .column import ColumnContext, matches, replace

_SPACING = "[ '’_]"


def to_counts(text: pa.Array, column: ColumnContext) -> pa.Array:
    if pc.all(matches(text, r"^\d{1,18}$")).as_py():
        return text.cast(COUNT)
    # A count is whole, so 1.234 can only be 1234. But 5.000 is 5 if every cell has three decimals.
    fixed = column.options.decimal == "point" or (
        not column.options.decimal
        and not column.any_cell_matches(r"^\d+$|\.\d{3}\.|\.([1-9]..|.[1-9].|..[1-9])$")
    )
    if fixed and not column.options.decimal:
        text = column.refuse(matches(text, r"^[1-9]\d{0,2}\.000$"), text, "reads two ways; give --decimal")
    grouped = matches(text, r"^[1-9]\d{0,2}((,\d\d)*(,\d{3})+" + (")$" if fixed else r"|(\.\d{3})+)$"))
    digits = pc.if_else(grouped, replace(text, "[.,]", ""), text)
    numbers = _parse_numbers(text, replace(digits, r",(0{1,2})$", r".\1"), column)
    return whole(numbers, text, column)


def whole(numbers: pa.Array, written: pa.Array, column: ColumnContext) -> pa.Array:
    outside = pc.or_(pc.less(numbers, 0), pc.greater(numbers, 2.0**53))
    wrong = pc.or_(pc.not_equal(pc.floor(numbers), numbers), outside)
    column.refuse(wrong, written, "is not a count")
    return pc.if_else(wrong, None, numbers).cast(COUNT)


def to_numbers(text: pa.Array, column: ColumnContext) -> pa.Array:
    either = matches(text, r"^[1-9]\d{0,2}[.,]\d{3}$")
    comma = column.options.decimal == "comma"
    if not column.options.decimal and pc.any(pc.or_(either, matches(text, ","))).as_py():
        comma = column.any_cell_matches(r",(\d{1,2}|\d{4,})\s*([eE]|$)|^\s*-?(0|\d{4,}),|\.\d{3},")
        if not comma and not column.any_cell_matches(r"\.\d|,\d{3},"):
            text = column.refuse(
                matches(text, r"^[1-9]\d{0,2},\d{3}$"), text, "reads two ways; give --decimal"
            )
    group, point = (r"\.", ",") if comma else (",", r"\.")
    grouped = matches(text, rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+({point}\d*)?$")
    digits = pc.if_else(grouped, replace(text, group, ""), text)
    return finite(_parse_numbers(text, replace(digits, point, "."), column), column)


def _parse_numbers(written: pa.Array, pointed: pa.Array, column: ColumnContext) -> pa.Array:
    pointed = replace(replace(pc.utf8_normalize(pointed, "NFKC"), rf"{_SPACING}(\d{{3}})", r"\1"), "^−", "-")
    wrong = pc.invert(matches(pointed, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"))
    column.refuse(wrong, written, "is not a number")
    return pc.if_else(wrong, None, pointed).cast(NUMBER)


def finite(numbers: pa.Array, column: ColumnContext) -> pa.Array:
    return column.refuse(pc.is_inf(numbers), numbers, "is not a finite number")
