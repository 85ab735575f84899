"""The finished cells of an experiment, in a file that only grows.

The first line is `satreduct experiment, format 1`, and a file of another format is refused. Each other line
has a CRC-32 in hexadecimal, a space, and a JSON object with the `cell`'s hash, its `value`, its `seconds`
(null if it timed out) and the `timeout`. It may have the SHA-256 of each module that was `imported`, by its
path. A line with a wrong checksum is ignored.
"""

import json
import math
import zlib
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

from satreduct import plugins
from satreduct.errors import InputError
from satreduct.experiments.cells import Done

VERSION = 1
_MARK = b"satreduct experiment, format "


def restored(file: BinaryIO, timeout: float) -> Iterator[tuple[str, Done]]:
    """The finished cells, less those that timed out and now have longer, or whose imports have changed."""
    file.seek(0)
    if not (first := file.readline(100)):
        file.write(b"%s%d\n" % (_MARK, VERSION))
        file.flush()
    elif not first.startswith(_MARK):
        raise InputError(f"{file.name} is not the checkpoint of an experiment")
    elif (version := first.removeprefix(_MARK).strip().decode(errors="replace")) != str(VERSION):
        raise InputError(f"{file.name} is a checkpoint of format {version}, and this release reads {VERSION}")
    present = cache(plugins.sha256)
    for line in file:
        checksum, _, text = line.rstrip().partition(b" ")
        if checksum != b"%08x" % zlib.crc32(text):
            continue
        record = json.loads(text)
        late = record["seconds"] is None
        changed = any(present(path) != then for path, then in record.get("imported", {}).items())
        if not changed and not (late and timeout > (record["timeout"] or 0)):
            yield record["cell"], Done(record["value"], record["seconds"], late)


def append(file: BinaryIO, key: str, done: Done, timeout: float) -> None:
    record = {"cell": key, "value": done.value, "seconds": done.seconds, "imported": done.imported}
    text = json.dumps(record | {"timeout": None if timeout == math.inf else timeout}).encode()
    file.write(b"\n%08x %s" % (zlib.crc32(text), text))  # So a torn line spoils no other.
    file.flush()
