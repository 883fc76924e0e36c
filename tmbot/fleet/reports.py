"""Each repository's own page. It travels packed within its shard and its memory, so the two never part."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tmbot.base import limits
from tmbot.base.digest import fingerprint
from tmbot.base.files import writing
from tmbot.base.shapes import TEXT

_FOLDER = "reports"
_OWN_NAME = re.compile(r"[\w-]*-[0-9a-f]{8}\.html")


def report_path(name: str) -> str:
    """The same from week to week, and unlike that of any other name, whatever the file system."""
    return f"{_FOLDER}/{re.sub(r'[^A-Za-z0-9_]+', '-', name)[-80:].strip('-')}-{fingerprint(name)[:8]}.html"


def pack(page: str) -> str:
    """Empty for a page that is too large to read back."""
    data = page.encode(errors="replace")
    return b64encode(zlib.compress(data)).decode() if len(data) < limits.DATA_BYTES else ""


def unpack(packed: str) -> str:
    """Empty if it is damaged."""
    unpacker = zlib.decompressobj()
    with suppress(ValueError, zlib.error):
        page = unpacker.decompress(b64decode(packed), limits.DATA_BYTES).decode()
        return page if unpacker.eof else ""
    return ""


PACKED = TEXT.where(lambda packed: not packed or unpack(packed), "a page, compressed by zlib, in base64")


def remove_other_reports(out: Path, kept: Collection[str]) -> None:
    """The page of a repository that has left the fleet, or gone private, must not be published again."""
    for file in (out / _FOLDER).glob("*.html"):
        if _OWN_NAME.fullmatch(file.name) and f"{_FOLDER}/{file.name}" not in kept:
            with writing(file):
                file.unlink()
