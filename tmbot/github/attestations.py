"""GitHub's store of attestations. It verifies nothing, so a bundle proves nothing by being there."""

import json
from urllib.parse import urlsplit

import cramjam

from tmbot.base import limits
from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient
from tmbot.base.records import Record, optional
from tmbot.base.shapes import ANYTHING, TEXT
from tmbot.github.client import GitHub
from tmbot.github.errors import NotFoundError


class _Attestation(Record):
    bundle = optional(ANYTHING)
    bundle_url = optional(TEXT)


def store_bundle(github: GitHub, repository: str, bundle: object) -> None:
    # A bundle that is stored twice says the same thing twice.
    github.write("POST", f"/repos/{repository}/attestations", {"bundle": bundle}, needs="attestations: write")


def fetch_bundles(github: GitHub, repository: str, digest: str) -> list[object]:
    """All of them or an error: one that was skipped could be the earliest."""
    path = f"/repos/{repository}/attestations/{digest}"
    listed: list[_Attestation] = []
    try:
        for item in github.records(_Attestation, path, key="attestations", needs="attestations: read"):
            listed.append(item)  # noqa: PERF402 - only the first page may be missing
    except NotFoundError:
        if listed:
            raise
    return [item.bundle or _download(item.bundle_url, github) for item in listed]


def _download(url: str, github: GitHub) -> object:
    """The link is signed already and leads to another host, so the token does not go with it."""
    if urlsplit(url).scheme not in ("https", urlsplit(github.api_url).scheme):
        raise StageError("GitHub listed an attestation with no bundle and no secure link to one")
    content = JsonClient().get_bytes(url)
    try:
        if cramjam.snappy.decompress_raw_len(content) > limits.HTTP_REPLY_BYTES:
            raise ValueError("too large")
        return json.loads(bytes(cramjam.snappy.decompress_raw(content)))
    except (cramjam.DecompressionError, ValueError, RecursionError) as error:
        remedy = "Fetch it with `gh attestation download`, and give it as a file."
        raise StageError(
            "a bundle that GitHub listed is not Snappy-compressed JSON", remedy=remedy
        ) from error
