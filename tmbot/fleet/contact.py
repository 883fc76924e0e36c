"""Whom a repository names for security matters."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tmbot.base.text import decode_source
from tmbot.base.tree import Tree

_POLICY = re.compile(r"(?i)(?:\.github/|\.well-known/|docs?/)?security(?:\.(?:md|markdown|rst|adoc|txt))?")
_MAIL = r"(?<![\w.+/-])[\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,24}\b(?![:/]\w)"
_FORM = (
    r"https://(?:www\.)?(?:hackerone\.com|bugcrowd\.com)/[\w-]{1,64}(?![\w/-])"
    r"|https://[\w./-]{1,200}/security/advisories/new"
)
_ADDRESS = re.compile(f"{_MAIL}|{_FORM}", re.IGNORECASE)
_FOR_SECURITY = re.compile(r"(?i)https://|[^@]*(?:secur|sirt|vuln)")
_PLACEHOLDER = re.compile(r"(?i)[@.](?:example(?:\.\w+)?|invalid|test)$")


class Contact(NamedTuple):
    """tmbot does not read the sentence around an address, so it always says where that is."""

    address: str = ""  # for mail, or the URL of a form; empty if the policy has neither
    source: str = ""  # a file, and its line if there is an address

    def __str__(self) -> str:
        return self.address or (self.source and f"see {self.source}")

    @property
    def url(self) -> str:
        """Empty unless the address is one, since a stored table could hold anything."""
        if not _ADDRESS.fullmatch(self.address):
            return ""
        return f"mailto:{self.address}" if "@" in self.address else self.address


def find_contact(tree: Tree, model_paths: Iterable[str] = ()) -> Contact:
    """The first address that is named for security, or else the first of any kind in the security policy."""
    policies = sorted(filter(_POLICY.fullmatch, tree.paths), key=lambda path: (len(path), path))
    paths = list(dict.fromkeys((*policies, *model_paths)))
    contents = dict(tree.read_many(paths))
    fallback = Contact()
    for path in paths:
        for number, line in enumerate(decode_source(contents.get(path, b"")).split("\n"), 1):
            for address in _ADDRESS.findall(line) if "@" in line or "://" in line else ():
                if _PLACEHOLDER.search(address):
                    continue
                if _FOR_SECURITY.match(address):
                    return Contact(address, f"{path}:{number}")
                if path in policies and not fallback.address:
                    fallback = Contact(address, f"{path}:{number}")
    return fallback if fallback.address or not policies else Contact(source=policies[0])
