"""From a file's bytes to UTF-8 with one kind of line end."""

from satreduct.errors import InputError

# Unicode, and the code pages in which Excel and Windows save text.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)


def decode(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text as UTF-8, without NUL, and a notice if the encoding had to be guessed."""
    notices = []
    if encoding or not data.isascii():
        name = encoding or _detect(data)
        if not encoding and not name.lower().startswith("utf"):
            notices.append(f"read as {name}; if names look garbled, pass --encoding")
        try:
            data = data.decode(name).lstrip("\ufeff").encode()
        except LookupError:
            raise InputError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"line {line} is not {name} text; name the encoding with --encoding") from None
    data = data.replace(b"\0", b"").removesuffix(b"\x1a")  # padding, and the end-of-file mark of DOS
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data, notices


def _detect(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError("this is not a text file; unpack it if it is compressed, or pass --encoding")
    return found
