"""Absurd headers and files that unpack without bound are refused, in a process limited to 2 GB."""

import bz2
import gzip
import io
import struct
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.io import savemat

from mlcbench.data.limits import check_size
from mlcbench.errors import InputError

SHEET = "xl/worksheets/sheet1.xml"
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))
import mlcbench
for path in sys.argv[1:]:
    try:
        print(mlcbench.load(path, **({"labels": "a"} if "table" in path else {})).labels.shape)
    except mlcbench.InputError as error:
        print(error)
"""


def edited_workbook(member, old, new):
    book, plain, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in ["x", "a"], [2, 1], [3, 0]:
        book.active.append(row)
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(edited, "w") as target:
        assert old in source.read(member)
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(old, new) if name == member else source.read(name)
            )
    return edited.getvalue()


def sharing_workbook(strings, cells):
    """Excel keeps text in a list of shared strings, to which any number of cells may point."""
    cell = b'<c t="s"><v>0</v></c>'
    buffer = io.BytesIO(
        edited_workbook(SHEET, b"</sheetData>", b"<row>%s</row></sheetData>" % (cell * cells))
    )
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", strings)
    return buffer.getvalue()


def lying_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.arff", "%")
        archive.infolist()[0].file_size = 2**31 - 1
    return buffer.getvalue()


def classic_matlab(rows):
    buffer = io.BytesIO()
    savemat(buffer, {"X": np.ones((7, 3)), "Y": np.ones((7, 2))})
    return (
        buffer.getvalue()
        .replace(struct.pack("<iii", 8, 7, 3), struct.pack("<iii", 8, rows, 900))
        .replace(struct.pack("<iii", 8, 7, 2), struct.pack("<iii", 8, rows, 2))
    )


def hdf5_matlab():
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("X", (900, 10**6), float, chunks=True)
        file.create_dataset("Y", (2, 10**6), float, chunks=True)
    return buffer.getvalue()


def parquet(rows, columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"a" * (n + 1): pa.nulls(rows) for n in range(columns)}), buffer)
    return buffer.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the address-space limit")
def test_files_past_the_limits_are_refused_within_two_gigabytes(tmp_path):
    formatted = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    long_string = b"<sst><si><t>%s</t></si></sst>" % (b"a" * 2**20)
    cases = {
        "rows.xmc": (b"99999999999999 5 5\n0 1:1\n", "rows exceed the limit"),
        "features.xmc": (b"1 99999999999 5\n0 1:1\n", "features exceed the limit"),
        "labels.xmc": (b"1 5 999999999\n0 1:1\n", "labels exceed the limit"),
        "short.xmc": (b"19000000 19000000 200\n0 1:1\n", "declares 19,000,000 rows, but 1 follow"),
        "labels.svm": (b"0 1:1\n" + b"5000001 1:1\n", "exceeds the limit of 5,000,000 labels"),
        "bomb.arff.gz": (gzip.compress(bytes(2**22)) * 2500, "unpacks to more than the limit"),
        "bomb-table.csv.bz2": (bz2.compress(bytes(2**22)) * 2500, "unpacks to more than the limit"),
        "bomb.arff.zip": (lying_zip(), "unpacks to more than the limit"),
        "rows.mat": (classic_matlab(2**31 - 1), "rows exceed the limit"),
        "cells.mat": (classic_matlab(10**6), "unpacks to more than the limit"),
        "hdf5.mat": (hdf5_matlab(), "unpacks to more than the limit"),
        "corner-table.xlsx": (edited_workbook(SHEET, b'r="B3"', b'r="XFD1048576"'), "nearly all empty"),
        "dimension-table.xlsx": (edited_workbook(SHEET, b"A1:B3", b"A1:XFD1048576"), "(2, 1)"),
        "formatted-table.xlsx": (edited_workbook(SHEET, b"</sheetData>", formatted), "(2, 1)"),
        "count-table.xlsx": (sharing_workbook(b'<sst uniqueCount="4000000000"/>', 0), "more strings than"),
        "shared-table.xlsx": (sharing_workbook(long_string, 10_000), "unpacks to more than the limit"),
        "rows-table.parquet": (parquet(21_000_000, 1), "rows exceed the limit"),
        "fine-table.csv": (b"x,a\n1.5,1\n", "(1, 1)"),
        "wide.svm": (b"0 1:1 19999999:1\n", "(1, 1)"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *cases], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for (name, (_, expected)), line in zip(cases.items(), done.stdout.splitlines(), strict=True):
        assert expected in line, name


@pytest.mark.parametrize(
    ("rows", "features", "labels", "dense"),
    [(804_414, 47_236, 103, False), (2_460_406, 337_067, 2_812_281, False), (269_648, 1_500, 81, True)],
)
def test_twice_the_largest_real_sets_is_within_the_limits(rows, features, labels, dense):
    check_size("real", 2 * rows, features, labels, dense=dense)
    with pytest.raises(InputError, match="exceed the limit"):
        check_size("absurd", 100 * rows, features, labels, dense=dense)
