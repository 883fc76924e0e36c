"""Rules on the files that a model names or links to."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.base import paths
from tmbot.base.finding import Severity
from tmbot.model.companions import companion_paths
from tmbot.model.document import Link
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, Problem, rule
from tmbot.model.vocabulary import Dialect
from tmbot.rules.source.citations import Citation
from tmbot.rules.source.facts import Facts

if TYPE_CHECKING:
    from tmbot.rules.source.git_history import Loss

_PAGE_SUFFIXES = ("", "htm", "html")  # what a site generator makes of a document


@rule(
    "DRIFT.file-gone",
    ALWAYS_ERROR,
    summary="The files that the model cites are still in the repository.",
    why="""A claim about a file that is gone describes nothing. It is an error where the model cites a line of
        a file that git shows to have been deleted, and otherwise a warning. A path without a line is reported
        only if it was in the repository once, since most others are URLs or files of a running system.""",
    remedy="Cite where the code is now, or remove the claim if the code is gone.",
)
def file_gone(facts: Facts) -> Iterator[Problem]:
    lost = facts.history.lost if facts.citations else {}
    reported = {(link.line, paths.name_of(path)) for link, path in _broken_links(facts)}  # by DRIFT.link-gone
    optional = set(companion_paths(facts.model.path))
    for citation in facts.citations:
        if not citation.first and not optional.isdisjoint(facts.resolver.readings(citation.sought)):
            continue  # the spec dialect names both, whether or not the project keeps them
        key = citation.line, paths.name_of(citation.sought.rstrip("/"))
        if key not in reported and (problem := _gone(facts, citation, lost.get(citation))):
            reported.add(key)
            yield problem


def _gone(facts: Facts, citation: Citation, loss: "Loss | None") -> Problem | None:
    severity = Severity.WARNING
    if loss and loss.path_now:
        if citation in facts.history.fates:
            return None  # its lines were followed into the renamed file
        message = f"`{citation.path}` has been renamed to `{loss.path_now}`."
    elif loss:
        message = f"`{citation.path}` has been removed since it was cited in commit {loss.commit[:10]}."
        severity = Severity.ERROR if citation.first else severity
    elif (
        citation.first
        and facts.model.dialect is not Dialect.SPEC  # where CITE.resolves says so
        and paths.is_code(citation.path)
        and not (citation.remote or citation.line in facts.code_lines)
        and facts.is_missing(citation)
    ):
        message = f"`{citation}` names no file in the repository."
    else:
        return None
    return Problem(citation.place, message, citation.path, severity=severity)


@rule(
    "DRIFT.link-gone",
    ALWAYS_WARNING,
    summary="Relative links lead to files that exist.",
    why="A reader who follows the link to check a claim finds nothing.",
    remedy="Point the link at where the file is now, or remove it.",
)
def link_gone(facts: Facts) -> Iterator[Problem]:
    for link, path in _broken_links(facts):
        namesake = facts.resolver.resolve(paths.name_of(path))
        hint = f" There is a `{namesake}`." if namesake else ""
        yield Problem(
            facts.model.place(link.line), f"The link to `{link.target}` leads to no file.{hint}", path
        )


def _broken_links(facts: Facts) -> Iterator[tuple[Link, str]]:
    from urllib.parse import unquote

    for link in facts.model.document.links:
        target = unquote(re.split("[#?]", link.target)[0])
        # A colon makes it a URL or another module's page, and a brace or dollar a template's variable.
        if not target or re.search(r"^//|^www\.|[:{$@]", target):
            continue
        # Renderers differ on whether a link in an included file starts from that, or from the main page.
        folders = map(posixpath.dirname, (facts.model.place(link.line).path, facts.model.path))
        path, other = (posixpath.normpath(posixpath.join(one, target)).lstrip("/") for one in folders)
        is_there = facts.holds(path) or facts.holds(other)
        # What leaves the tree is a page of the forge, such as `../../issues`, or a neighbour in a monorepo.
        if path and not path.startswith("..") and not is_there and not _is_page(facts, target):
            yield link, path


def _is_page(facts: Facts, target: str) -> bool:
    """Whether it may be an address on the project's site, which the repository cannot confirm or deny."""
    suffix = paths.suffix_of(target.rstrip("/"))
    if suffix == "adoc":  # Antora counts from the module's `pages`, wherever the including file is
        return bool(facts.resolver.candidates(f"pages/{target}"))
    if target.startswith("/") and facts.resolver.candidates(target.lstrip("/")):
        return True  # the site's root is a folder such as `public` or `static`
    if target.startswith("/") or suffix:
        return suffix in _PAGE_SUFFIXES
    name = paths.name_of(target.rstrip("/"))
    return any(facts.resolver.candidates(f"{name}.{prose}") for prose in paths.PROSE_SUFFIXES)
