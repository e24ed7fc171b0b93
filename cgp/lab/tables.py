"""The results of runs, as a table and as CSV."""

import csv
import io
from numbers import Number
from typing import Any

from cgp.support.errors import CGPError, check_type
from cgp.support.files import PathLike, write_text
from cgp.support.outputs import TABLE, check_extension
from cgp.support.text import printable

Row = dict[str, Any]
"""Values by column: in a sweep, the parameters (of any type) and "seed"; "step"; the measures."""

Table = list[Row]

_STARTS_OF_A_FORMULA = ("=", "+", "-", "@")


def columns_of(rows: Table) -> list[str]:
    """Return every name in any row, since a model need not take each measure at each step.

    Raises:
        CGPError: This is not a table, or it has no rows.
    """
    check_type(rows, list, "A table is the list that `record` or `sweep` returns")
    if not rows:
        raise CGPError("The table has no rows.")
    return list(dict.fromkeys(name for row in rows for name in row))


def csv_of(rows: Table, for_terminal: bool = True) -> str:
    """Return a table as CSV. A measure that was not taken is left blank.

    Text that a spreadsheet would take for a formula gets an apostrophe before it. With
    `for_terminal`, so that a terminal obeys none of the text, control characters are taken out.

    Raises:
        CGPError: This is not a table, or it has no rows.
    """

    def made_safe(value: object) -> object:
        if value is None or isinstance(value, Number):
            return value
        text = printable(str(value)) if for_terminal else str(value)
        return f"'{text}" if text.lstrip().startswith(_STARTS_OF_A_FORMULA) else text

    names, output = columns_of(rows), io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(made_safe, names))
    writer.writerows([made_safe(row.get(name)) for name in names] for row in rows)
    return output.getvalue()


def write_csv(rows: Table, path: PathLike) -> None:
    """Save what `record` or `sweep` has returned as a CSV file, with the column names on top.

    Raises:
        CGPError: The table has no rows; or the file cannot be written, or its extension promises
            something other than CSV.
    """
    check_extension(path, TABLE)
    write_text(path, csv_of(rows, for_terminal=False))
