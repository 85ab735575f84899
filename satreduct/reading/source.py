"""The bytes of a path or a stream, unpacked, within the limits on size and time."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import IO, Any

from satreduct import clock
from satreduct.errors import InputError
from satreduct.model.names import quoted, some
from satreduct.reading import limits

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PACKED = {
    "gzip": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9]1AY&SY",
    "lzma": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd",
}
_JSON = re.compile(rb"(?s)(.{257}ustar.*?\0)?(\xef\xbb\xbf)?\s*[\[{]")  # perhaps after tar's headers
_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst)$", re.IGNORECASE)


def contents(source: Any, name: str = "") -> tuple[bytes, str]:
    """The bytes, and the extension of the file that was packed, or else that of `name`."""
    data, name = source if isinstance(source, bytes) else raw(source), _SUFFIX.sub("", name)
    packing = next((packing for packing, mark in _PACKED.items() if re.match(mark, data)), None)
    with damaged("cannot unpack the file, which may be cut short or locked"):
        if packing == "zstd":
            arrow = optional("pyarrow", "Zstandard")
            data = _unpacked(lambda: arrow.CompressedInputStream(arrow.BufferReader(data), packing))
        elif packing:
            data = _unpacked(lambda: import_module(packing).open(io.BytesIO(data)))
        if data.startswith(WORKBOOKS[0]):
            data, name = _unzipped(data, name)
        elif data[257:263] in (b"ustar\0", b"ustar "):
            data, name = _untarred(data)
    return data, os.path.splitext(name)[1].lower()


@contextmanager
def damaged(meaning: str) -> Iterator[None]:
    """Around a library that parses bytes. Each has errors of its own, and of many kinds."""
    try:
        yield
    except (InputError, clock.TimeUp, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{meaning}: {error}") from None


def optional(module: str, form: str) -> ModuleType:
    """A module of the extra `formats`."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(f"reading {form} needs {package}: pip install 'satreduct[formats]'") from None


def raw(source: Any) -> bytes:
    if source == "-":
        if sys.stdin is None:
            raise InputError("there is nothing to read")
        return _drain(getattr(sys.stdin, "buffer", sys.stdin))
    if not isinstance(source, str | os.PathLike):
        return _drain(source)
    with open(source, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        limits.check(size, limits.BYTES, "bytes")
        return file.read() if size else _drain(file)


def _drain(file: IO[Any]) -> bytes:
    """Read a stream of unknown length, up to the limit."""
    data = io.BytesIO()  # Unlike a bytearray, it hands its bytes over without a copy.
    while chunk := file.read(1 << 20):
        clock.check()
        data.write(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
        limits.check(data.tell(), limits.BYTES, "bytes")
    return data.getvalue()


def _unpacked(opened: Callable[[], IO[bytes]]) -> bytes:
    """Unpack twice: first only to measure, since a small file can hold far more than the limits allow."""
    with opened() as file:
        _measure(file)
    with opened() as file:
        return _drain(file)


def _measure(file: IO[bytes]) -> None:
    """A row is a line below the first, or in JSON an object or array that follows another."""
    chunk = file.read(1 << 20)
    is_json = _JSON.match(chunk)
    size = ends = delimiters = 0
    last = b""
    while chunk:
        clock.check()
        size += len(chunk)
        limits.check(size, limits.BYTES, "bytes once unpacked")
        if is_json:
            marks = last + chunk.translate(None, b", \t\r\n")
            ends, last = ends + marks.count(b"}{") + marks.count(b"]["), marks[-1:]
        else:
            ends += chunk.count(b"\n") or chunk.count(b"\r")
            delimiters += max(map(chunk.count, b",;\t|"))
        try:
            limits.check_table(ends + 1 if is_json else ends - 1, delimiters // (ends + 1) + 1)
        except InputError as error:
            raise InputError(f"{error}; if that misjudges what the file holds, unpack it first") from None
        chunk = file.read(1 << 20)


def _unzipped(data: bytes, name: str) -> tuple[bytes, str]:
    """A workbook stays as it is."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [part.filename for part in archive.infolist() if not part.is_dir()]
        if {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}.intersection(names):
            return data, name
        name = _only(names)
        return _unpacked(lambda: archive.open(name)), name


def _untarred(data: bytes) -> tuple[bytes, str]:
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        name = _only([part.name for part in archive if part.isfile()])
        return _unpacked(lambda: archive.extractfile(name) or io.BytesIO()), name


def _only(names: list[str]) -> str:
    names = [name for name in names if not os.path.basename(name).startswith(".")]  # macOS adds these
    if len(names) != 1:
        raise InputError(
            f"an archive must hold one file; unpack it, and pick among {some([*map(quoted, names)])}"
        )
    return names[0]
