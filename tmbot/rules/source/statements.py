"""Statements about the repository that the repository contradicts."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.base.text import fold
from tmbot.model.rule import ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.rules.source.facts import Facts

_POLICY_FOLDERS = ("", ".github/", "docs/")  # where GitHub looks
_POLICY_FILE = r"`?(?P<name>SECURITY\.(?:md|rst|adoc|txt))`?"
_NO_POLICY = (
    r"(?:\b(?:no|lacks?|without|neither)|(?:\bnot|n['’]t)(?: currently| yet)?"
    r"(?: (?:ship|have|publish|include|contain|carry|provide|maintain|keep))?(?= an?y? ))"
    r"(?: (?:an?|any|its|own|separate|dedicated|in-repo|(?:pre-)?existing|top-level|root|published"
    r"|project-(?:level|specific)))*+ "
    rf"{_POLICY_FILE}(?!`|['’]s| (?:section|claim|statement|entry|text|change|mention|rule|content|link))"
)
_POLICY_ABSENT = (
    rf"{_POLICY_FILE}(?: file)? (?:does not(?: yet)? exist|doesn['’]t exist|is (?:absent|missing))"
)
_KINDS = r"(?:[ ,-]{1,2}(?:or|runtime|run-time|third-party|external|required|production|mandatory))*+"
_NO_DEPENDENCIES = (
    rf"(?:\b(?:no|zero)|(?:\bnot|n['’]t) (?:have|require|need) any){_KINDS} dependencies"
    r"(?! (?:on|upon|between|among|are|were|have|that|which|with|for|in)\b)"
    r"|\bzero-dependency\b|\bdependency-free\b|\bdepends on nothing\b"
)
_CONDITION = r"\b(?:if|when|once|unless|whether|until|used to|formerly|no longer)\b[^.;:,]*$"
_NAMES_SHOWN = 3
_STATEMENTS_A_PASSAGE = 20


@rule(
    "DRIFT.security-policy",
    ALWAYS_WARNING,
    summary="A model that says there is no SECURITY.md is right.",
    why="""The model sends reporters to the wrong place, and it has never been held against what the policy
        promises.""",
    remedy="Point the model at the policy, and check that the two agree.",
)
def security_policy(facts: Facts) -> Iterator[Problem]:
    policies = {path.lower(): path for path in sorted(facts.tree.paths) if "security." in path.lower()}
    for pattern in (_NO_POLICY, _POLICY_ABSENT) if policies else ():
        for place, match in _statements(facts, pattern, "security."):
            places = (folder + match["name"].lower() for folder in _POLICY_FOLDERS)
            if path := next(filter(None, map(policies.get, places)), None):
                message = f"The model says that there is no {match['name']}, and the repository has `{path}`."
                yield Problem(place, message, related=(Place(path),))


@rule(
    "DRIFT.dependencies",
    ALWAYS_WARNING,
    summary="A model that claims no runtime dependencies has none in its manifest.",
    why="The model does not say what they are trusted for, so a report rooted in one has no route.",
    remedy="Say what each dependency is relied on for, or name it as an exception in the same paragraph.",
)
def dependencies(facts: Facts) -> Iterator[Problem]:
    claims = [(place, match.string) for place, match in _statements(facts, _NO_DEPENDENCIES, "depend")]
    if facts.sidecar and facts.sidecar.dependency_policy.holds:
        claims.append((facts.sidecar.dependency_policy.place(), ""))
    declared = _declared(facts) if claims else {}
    for place, passage in dict(claims).items():
        words = set(map(fold, re.findall(r"[\w-]+", passage)))
        for manifest, names in declared.items():
            if others := [name for name in names if fold(re.split("[:/]", name)[-1]) not in words]:
                listed = ", ".join(f"`{name}`" for name in others[:_NAMES_SHOWN])
                more = f" and {len(others) - _NAMES_SHOWN} more" if len(others) > _NAMES_SHOWN else ""
                message = f"The model claims no dependencies, and `{manifest}` requires {listed}{more}."
                yield Problem(place, message, manifest, related=(Place(manifest),))
                break


@rule(
    "CITE.documented",
    ALWAYS_WARNING | SPEC_ERROR,
    summary="The words that a `documented` tag quotes are in the file that it names.",
    why="""An invented or outdated quotation passes a guess off as the project's word. Until it is mended,
        its claim escalates a report and does not close it.""",
    remedy="Quote the file's own words, with `...` for any that are left out, or tag the claim `inferred`.",
)
def documented(facts: Facts) -> Iterator[Problem]:
    for tag in facts.model.tags:
        for misquote in tag.provenance.misquotes:
            severity = None if misquote.file_exists else Severity.WARNING  # it may be another repository's
            yield Problem(facts.model.place(tag.line), f"{misquote}.", severity=severity)


def _statements(facts: Facts, pattern: str, keyword: str) -> Iterator[tuple[Place, re.Match[str]]]:
    """Where the prose says it, and does not merely suppose it."""
    for block in facts.prose:
        if keyword in block.text.lower():
            text = block.text.replace("\n", " ")
            for match in islice(re.finditer(pattern, text, re.IGNORECASE), _STATEMENTS_A_PASSAGE):
                if not re.search(_CONDITION, text[max(match.start() - 80, 0) : match.start()], re.IGNORECASE):
                    yield facts.model.place(block.line_at(match.start())), match


def _declared(facts: Facts) -> dict[str, list[str]]:
    """The dependencies in the manifests nearest above the model. Those of a docs folder build the docs."""
    from tmbot.rules.source.manifests import is_manifest, runtime_dependencies

    manifests = [path for path in facts.other_files if is_manifest(path)]
    folder = re.split(r"(?:^|/)(?:docs?|site|website)(?:/|$)", posixpath.dirname(facts.model.path))[0]
    while not (nearest := [path for path in manifests if posixpath.dirname(path) == folder]) and folder:
        folder = posixpath.dirname(folder)
    if any(path.endswith(("pyproject.toml", "setup.py", "setup.cfg")) for path in nearest):
        nearest = [path for path in nearest if not _is_for_development(facts, path, nearest)]
    return {
        path: runtime_dependencies(path, listing.text)
        for path, listing in facts.source_lines(nearest).items()
    }


def _is_for_development(facts: Facts, path: str, beside: list[str]) -> bool:
    """Beside a Python package's own manifest, requirements.txt counts only if the manifest reads it."""
    others = (listing.text for other, listing in facts.source_lines(beside).items() if other != path)
    return path.endswith("requirements.txt") and not any("requirements.txt" in text for text in others)
