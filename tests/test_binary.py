"""Packed files, MATLAB, Parquet, Arrow and pandas' JSON."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
from loading import meaning, neighbours, read
from pyarrow import feather

from satreduct import clock
from satreduct.errors import InputError
from satreduct.reading import arrow, isolated, limits
from satreduct.reading.load import load

TEXT = b"size,colour,flu\n0,red,yes\n1.5,?,no\n0,dark,no\n"
FRAME = pd.read_csv(io.BytesIO(TEXT), na_values="?")
NAMED = FRAME.set_axis(["p", "q", "r"])
X, Y = np.array([[0, 1], [2, 1], [0, 3]]), np.array([[1], [2], [2]])


def written(write, *arguments, **options):
    write(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def zipped(file, *names):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, TEXT)


def tarred(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        (part := tarfile.TarInfo("t.csv")).size = len(TEXT)
        archive.addfile(part, io.BytesIO(TEXT))


PACKED = {
    "gzip": gzip.compress(TEXT),
    "bz2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zstd": pa.compress(TEXT, "zstd", asbytes=True),
    "zip": written(zipped, "t.csv", "__MACOSX/._t.csv"),
    "tar": written(tarred),
    "parquet": FRAME.to_parquet(),
    "polars parquet": written(pl.from_pandas(FRAME).write_parquet),
    "feather": written(FRAME.to_feather),
    "polars ipc": written(pl.from_pandas(FRAME).write_ipc),
    "stream": written(pl.from_pandas(FRAME).write_ipc_stream),
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_files(name, monkeypatch):
    assert meaning(read(PACKED[name], missing="any")) == meaning(read(TEXT, missing="any"))
    with pytest.raises(InputError):
        read(PACKED[name][: len(PACKED[name]) // 2])
    monkeypatch.setattr(limits, "CELLS", 8)
    with pytest.raises(InputError, match="too many cells"):
        read(PACKED[name])


def test_the_limit_holds_once_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 50_000)
    wide = pd.DataFrame({"a": ["x" * 1000] * 1000})
    for reader, data in (
        (read, gzip.compress(TEXT * 5000)),
        (arrow.parquet, wide.to_parquet()),
        (arrow.feather, written(wide.to_feather, compression="zstd")),
    ):
        with pytest.raises(InputError, match="too many bytes once unpacked"):
            reader(data)


def test_the_inner_extension_counts(tmp_path):
    (path := tmp_path / "t.data.gz").write_bytes(gzip.compress(TEXT.partition(b"\n")[2]))
    assert load(path).coverings == ("1", "2", "3")
    with pytest.raises(InputError, match=r"one file.*'a.csv', 'b.csv'"):
        read(written(zipped, "a.csv", "b.csv"))


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_json_of_pandas(orient):
    for frame, objects in ((FRAME, ["x1", "x2", "x3"]), (NAMED, ["p", "q", "r"])):
        system = read(frame.to_json(orient=orient), missing="any")
        assert meaning(system) == meaning(read(TEXT, missing="any"))
        assert orient == "records" or list(system.objects) == objects


def test_tables_from_python():
    for source in (FRAME.to_dict("list"), FRAME.to_dict(), pa.table(FRAME), pa.record_batch(FRAME)):
        assert meaning(load(source, decision="flu", missing="any")) == meaning(read(TEXT, missing="any"))


def test_a_stored_index_is_no_covering():
    system = read(NAMED.to_parquet())
    assert (system.objects, system.coverings) == (("p", "q", "r"), ("size", "colour"))


@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "Y": Y},
        {"X": scipy.sparse.csc_matrix(X), "Y": Y.T, "note": "hello"},
        {"fea": X.T, "gnd": Y},
        {"X": X, "y": np.array(["a", "bb", "bb"], object)},
        {"X": X, "Y": np.array([[1, 0], [0, 1], [0, 1]])},
        {"X": X.T, "Y": np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0], [0, 0, 0]])},
        {"table": np.hstack([X, Y])},
    ],
)
def test_matlab(variables):
    data = written(scipy.io.savemat, variables, do_compression=True)
    assert meaning(read(data)) == meaning(load(X, decision=Y))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (written(scipy.io.savemat, {"A": X, "B": Y}), "expected the variables X and Y.*'A', 'B'"),
        (written(scipy.io.savemat, {"X": X, "Y": np.arange(5)}), "X has 3 rows, but Y has 5"),
        (written(scipy.io.savemat, {"X": X, "Y": Y})[:-9], "not a MATLAB file"),
        (written(scipy.io.savemat, {"X": scipy.sparse.csc_matrix((10**7, 100))}), "too many cells"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
    ],
    ids=range(5),
)
def test_bad_matlab(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def sparse_with(old, new):
    data = written(scipy.io.savemat, {"X": scipy.sparse.csc_matrix(X), "Y": Y})
    assert np.int32(old).tobytes() in data
    return data.replace(np.int32(old).tobytes(), np.int32(new).tobytes(), 1)


def with_notes(write, notes):
    return written(lambda file: write(pa.table(FRAME).replace_schema_metadata({"pandas": notes}), file))


def with_text(write, **options):
    return written(lambda file: write(pa.table({"a": ["word"], "d": [1]}), file, **options))


DAMAGED = {
    "a row's index": sparse_with([1, 0, 1, 2], [1, 0, 10**9, 2]),
    "a column's start": sparse_with([0, 1, 4], [0, 10**9, 0]),
    "a type of data": sparse_with([12, 32], [99, 32]),
    "notes that are not JSON": with_notes(pq.write_table, "{"),
    "notes of another shape": with_notes(feather.write_feather, '{"columns": [1]}'),
    "notes nested deeply": with_notes(pq.write_table, "[" * 10**5),
    "text": with_text(pq.write_table, compression="none").replace(b"word", b"wor\xff"),
    "a name": written(FRAME.to_feather).replace(b"colour", b"colou\xff"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_is_an_error_and_no_crash(name, command, tmp_path):
    (path := tmp_path / "table").write_bytes(DAMAGED[name])
    done = command("reducts", path, "--keep", "positive-region")
    assert done.returncode == 2 and "file that can be read" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_encodings_of_parquet(encoding):
    data = with_text(pq.write_table, use_dictionary=False, column_encoding={"a": encoding})
    assert arrow.parquet(data).columns[0].spelled() == ["word"]


def test_texts_that_polars_stores_as_views():
    frame = pl.DataFrame(
        {"a": ["a text of more than twelve bytes", None, "b"], "s": [["x"], ["x", "y"], ["y"]]}
    )
    for write in (frame.write_ipc, frame.write_ipc_stream):
        table = arrow.feather(written(write, compression="lz4"))
        assert list(table.columns[0].spelled()) == ["a text of more than twelve bytes", "", "b"]


def test_a_deadline_ends_a_reader():
    with pytest.raises(clock.TimeUp), clock.until(clock.after(0)):
        isolated.read(arrow.parquet, PACKED["parquet"], "")


@pytest.mark.parametrize(
    ("module", "data"), [("pyarrow", PACKED["parquet"]), ("scipy", b"MATLAB 5.0 MAT-file")], ids="ab"
)
def test_a_message_names_the_extra(module, data, monkeypatch, tmp_path):
    (tmp_path / f"{module}.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"satreduct\[formats\]"):
        read(data)


@pytest.mark.parametrize("kind", [pl.Datetime("ns"), pl.Datetime("ns", "UTC"), pl.Duration("ns"), pl.Time])
def test_nanoseconds_stay_distinct(kind):
    frame = pl.DataFrame({"t": [1, 2, 1, None]}).cast(kind)
    for source in (frame, frame.to_arrow()):
        assert neighbours(load(source, missing="drop")) == [[0, 2], [1], [0, 2]]


def test_odd_column_types():
    assert neighbours(load(pl.DataFrame({"n": pl.Series([2**100, 2**100 + 1], dtype=pl.Int128)}))) == [
        [0],
        [1],
    ]
    with pytest.raises(InputError, match="column 'o', of type Object, cannot be read"):
        load(pl.DataFrame({"o": pl.Series([object()], dtype=pl.Object)}))
    with pytest.raises(InputError, match="column 'day', of type Date, cannot be read"):
        load(pl.DataFrame({"day": [10**7]}).cast(pl.Date))


@pytest.mark.skipif(sys.platform == "win32", reason="there is no alarm")
def test_a_timeout_ends_the_wait_for_a_pipe(command):
    reader, writer = os.pipe()
    with open(reader, "rb") as source, open(writer, "wb", buffering=0) as sink:
        sink.write(TEXT)
        assert command("reducts", "-", "--timeout", "0.1", stdin=source).returncode == 3


def test_a_key_that_some_records_lack():
    first, rest = '{"a": 1, "d": "x"}\n', '{"a": 2, "b": 2, "d": "y"}\n{"c": 1, "d": "y"}\n'
    system = read(first + rest)
    assert (system.coverings, system.decision_name, len(system.objects)) == (("a", "b", "c"), "d", 3)
    stray = first + '{"a": 2, "d": "y", "note": "hm"}\n' + first
    for text in (stray, "a,d,note\n1,x,\n2,y,hm\n1,x,\n"):
        with pytest.raises(InputError, match=r"most rows have no value.*'note'.*--decision"):
            read(text)
        assert meaning(read(text, ignore="note")) == meaning(read("a,d\n1,x\n2,y\n1,x\n"))


def test_other_tables_in_json():
    rows = '[["a", "b", "d"], [1, 2, "x"], [2, 2, "y"]]'
    clean = meaning(read("a,b,d\n1,2,x\n2,2,y\n"))
    with pytest.raises(InputError, match=r"row 1 looks like column names.*--header"):
        read(rows)
    assert meaning(read(rows, header=True)) == clean
    assert meaning(read('{"n": 2, "data": [{"a":1, "b":2, "d":"x"}, {"a":2, "b":2, "d":"y"}]}')) == clean
    with pytest.raises(InputError, match="'_row', looks like the objects' names"):
        read(NAMED.assign(_row=NAMED.index).to_json(orient="records"))


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_json_with_numbers_for_rows_and_columns(orient):
    system = read(pd.DataFrame(np.eye(6, 3, dtype=int), index=[4, 0, 9, 2, 3, 1]).to_json(orient=orient))
    assert (system.coverings, [notice.code for notice in system.notices]) == (("0", "1"), ["json-orient"])


@pytest.mark.parametrize("index", [True, False])
def test_an_index_that_was_reset_names_the_objects(index):
    system = read(NAMED.reset_index().to_csv(index=index))
    assert system.coverings == ("size", "colour")


def test_a_count_of_rows_after_the_named_id():
    text = "who,No,a,d\n" + "".join(f"p{k},{k},{k % 2},{k % 3}\n" for k in range(6))
    assert read(text, id="who").coverings == ("a",)


def test_lists_that_pandas_wrote_as_text():
    frame = pd.DataFrame({"w": [["en", "fr"], ["fr", "en"], ["en"]], "d": list("aba")})
    with pytest.raises(InputError, match="--set-separator"):
        read(frame.to_csv())
    assert meaning(read(frame.to_csv(), set_separator=",")) == meaning(load(frame, decision="d"))


@pytest.mark.parametrize("header", [True, False])
def test_a_frame_of_0_and_1_is_no_list_of_vertices(header):
    with pytest.raises(InputError, match="--from matrix"):
        read(pd.DataFrame(np.eye(5, dtype=int)).to_csv(header=header, index=not header), format="hypergraph")


def test_json_that_could_be_read_either_way():
    frame = pd.DataFrame({"a": [0, 1, 1], "d": [0, 0, 1]}, index=["p", "q", "r"])
    with pytest.raises(InputError, match=r"either 'r' or 'd' could be a column.*--decision"):
        read(frame.to_json(orient="index"))
    for orient in ("index", "columns"):
        assert read(frame.to_json(orient=orient), decision="d").objects == ("p", "q", "r")


def test_the_reader_is_of_the_same_copy_of_satreduct(monkeypatch, tmp_path):
    (tmp_path / "satreduct.py").write_text("raise ImportError('another copy')")
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    monkeypatch.chdir(tmp_path)
    assert len(read(PACKED["parquet"]).objects) == 3


def test_a_reader_that_cannot_start_says_why(monkeypatch, tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('a broken library')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="a broken library"):
        read(PACKED["parquet"])
