"""Bytes to text, the way that people's editors save it."""

import codecs
import re
from collections.abc import Sequence

from tmbot.base.errors import InputError

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UTF8_SEQUENCE = rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}"
_SAVE_AS_UTF8 = "Save the file as UTF-8."


def encoding_of(data: bytes) -> str:
    """The codec that reads `data` and writes the same bytes back, byte-order mark included."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return codec
    head = data[:256]
    for codec, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > len(head) / 3:
            return codec
    try:
        data.decode()
    except UnicodeDecodeError:
        # Damaged UTF-8 read as Windows-1252 would garble every other character without a word.
        return "utf-8" if re.search(_UTF8_SEQUENCE, data) else "cp1252"
    return "utf-8"


def decode(data: bytes, path: str) -> str:
    """The text of a file, with no byte-order mark, plain spaces and `\\n` line ends."""
    codec = encoding_of(data)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"byte 0x{data[error.start]:02x} is not valid {codec}"
        raise InputError(problem, place=f"{path}:{line}", remedy=_SAVE_AS_UTF8) from error
    if "\0" in text:
        raise InputError("expected text, found binary data", place=path, remedy=_SAVE_AS_UTF8)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    if "\n" not in text and "  " not in text and text.isprintable():  # no other kind of space is printable
        return text.strip()
    return " ".join(text.split())


def decode_source(data: bytes) -> str:
    """Source is compared and never written back, so a stray byte in it is no reason to stop."""
    try:
        return decode(data, "")
    except InputError:
        return data.decode(errors="replace")


def fold(label: str) -> str:
    """A label without its case, spacing and punctuation, for comparing what people type."""
    return "".join(filter(str.isalnum, label.casefold()))


def shorten(text: str, width: int) -> str:
    """The text on one line, cut at a word if it is wider than `width`."""
    text = squeeze(text)
    if len(text) <= width:
        return text
    cut = text[:width].rpartition(" ")[0] or text[: width - 1]
    return cut.rstrip(",;:.—– ") + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 error`, `2 errors`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 3, *, by: str = "and") -> str:
    """`a`, `a and b`, `a, b, c and 4 more`."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else list(names)
    return f" {by} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
