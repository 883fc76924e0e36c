"""The hash that binds the sidecar to its prose."""

import posixpath
import re
from collections.abc import Iterator

from tmbot.base.digest import sha256_hex
from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.base.text import encoding_of
from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.sidecar.fields import text_of
from tmbot.sidecar.links import Links
from tmbot.sidecar.rules import agreement, header, layout


@rule(
    "SC.prose-version",
    ALWAYS_ERROR,
    summary="`prose_version` holds the prose's file name and the SHA-256 of its bytes.",
    why="""The hash records that someone brought the sidecar up to date with this very text. Line ends, a
    byte-order mark and the encoding may differ, since a checkout changes those.""",
    remedy="Bring the sidecar up to date with the prose, then run `tmbot check --fix` to renew the hash.",
    fixable=True,
)
def prose_version(links: Links) -> Iterator[Problem]:
    field, own_name = links.sidecar.at("prose_version"), posixpath.basename(links.model.path)
    if field.raw is None:
        return
    digest = sha256_hex(links.model.raw)
    remedy = f"Once the sidecar agrees with the prose, write `{own_name}@sha256:{digest}`."
    name, separator, written = text_of(field.raw).rpartition("@sha256:")
    if not separator or not re.fullmatch(r"\S+", written):
        yield Problem(field.place, "`prose_version` is not of the form `FILE@sha256:HASH`.", "form", remedy)
    elif name != own_name:
        yield Problem(
            field.place, f"`prose_version` names `{name}`, and the prose is `{own_name}`.", "name", remedy
        )
    elif not is_bound(links):
        message = "The prose has changed since the sidecar was bound to it."
        if _disagrees(links):
            remedy = "Mend what the other SC findings show; until then `--fix` does not renew the hash."
            yield Problem(field.place, message, "hash", remedy)
        else:
            # The value may be on the line below its key.
            lines = Place(field.place.path, field.place.line, field.place.line + 1)
            yield Problem(
                field.place, message, "hash", fix=(Edit(lines, f"sha256:{written}", f"sha256:{digest}"),)
            )


def is_bound(links: Links) -> bool:
    """Whether the hash is that of this prose."""
    written = text_of(links.sidecar.prose_version).rpartition("@sha256:")[2].lower()
    return written == sha256_hex(links.model.raw) or written in _checkout_digests(links.model.raw)


def _checkout_digests(raw: bytes) -> Iterator[str]:
    """Of the same text as another editor or git setting would store it."""
    text = raw.decode(encoding_of(raw), errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")
    for mark in ("", "\ufeff"):
        for line_end in ("\n", "\r\n"):
            yield sha256_hex(mark + text.replace("\n", line_end))


def _disagrees(links: Links) -> bool:
    rules = (
        header.status,
        header.triage_policy,
        header.question_exists,
        layout.dispositions,
        layout.disposition_precedence,
        layout.unique_ids,
    )
    return agreement.disagrees(links) or any(True for one in rules for _ in one.check(links))
