import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from arborvec.exporters.delimited import write_delimited
from arborvec.loader.readers.table import as_text

CELLS = st.one_of(st.text("a,\t\"'\r\n=-1é ", max_size=4), st.none(), st.floats(), st.booleans())


@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=4),
    width=st.integers(1, 3),
    separator=st.sampled_from(",\t"),
)
def test_it_writes_what_the_csv_module_does(tmp_path_factory, rows, width, separator):
    header, expected = ["=a", "b,", "c"][:width], io.StringIO()
    csv.writer(expected, delimiter=separator).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row[:width]]
        for row in (header, *rows)
    )
    columns = {name: [row[at] for row in rows] for at, name in enumerate(header)}
    write_delimited(columns, path := tmp_path_factory.getbasetemp() / "t.csv", separator, ())
    text = expected.getvalue()
    assert path.read_bytes() == text.encode("ascii" if text.isascii() else "utf-8-sig")
