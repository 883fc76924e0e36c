"""What a heading says about its section: its number and its role."""

import re
from functools import lru_cache

from tmbot.base.text import squeeze
from tmbot.model.vocabulary import Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.words import words

_NUMBER = re.compile(
    r"(?:§ ?|(?i:section) |\()?(\d{1,3}(?:\.\d{1,3})*[a-zA-Z]?)(?:[.):]? |$)[—–:\- ]*|([IVX]{1,5})[.)] "
)
_DECORATION = re.compile(r"^[^\w§(`\"“'.~\[-]+| \{[:#][^{}]*+\}$")  # an emoji before it, an anchor after it
_CONJUNCTION = re.compile(r" (?:and|or|vs|versus) ")

# The first role that fits wins, so "properties not provided" comes before "properties".
_ROLES = {
    Role.HEADER: "^ header $, ^ header and, ^ document header, ^ status $, ^ status and, ^ metadata $, "
    "^ document status|metadata|information|control",
    Role.NON_FINDINGS: "non finding, false positive, non vulnerability|issues|bugs, not security, "
    "not a security|vulnerability, not vulnerabilities|consider*|qualify, invalid reports",
    Role.OPEN_QUESTIONS: "open =questions, =questions for, ratification, "
    "=resolved|unresolved|answered|outstanding|remaining|pending questions, "
    "^ =questions $, maintainer questions, maintainer q a",
    Role.DISPOSITIONS: "disposition, triage outcomes|verdicts|categories|labels",
    Role.COMPANIONS: "machine readable, companion $, ^ sidecar $",
    Role.CHANGE_CONDITIONS: "change this|the model|threat, change conditions, invalidate this, "
    "invalidate the model, revision|review triggers, "
    "revising this, when to revis*, when to update this, be revisited|revised",
    Role.MISUSE: "^ misuse, known|common|api|of misuse, misuse patterns, anti patterns",
    Role.PROPERTIES_NOT_PROVIDED: "not provide|guarantee|promise|claim, non guarantees|properties, "
    "=disclaimed, security limitations, not protect|defend",
    Role.DOWNSTREAM: "responsibility, ^ downstream $, =obligations, ^ what ... must do $",
    Role.PROPERTIES_PROVIDED: "security =properties|guarantees|goals|invariants|objectives, "
    "properties =provided, =provided properties, =claimed properties, properties =claimed, ^ =guarantees $, "
    "^ =invariants $",
    Role.ADVERSARIES: "adversar*, attacker model|capability|profile, threat actors|agents, ^ =attackers $, "
    "^ =attackers and",
    Role.OUT_OF_SCOPE: "out of scope, non goals, not in scope, out of model, outside the scope, "
    "^ =exclusions $, explicit exclusions, scope exclusions, not cover",
    Role.TRUST_BOUNDARIES: "trust boundary, ^ trust model $, ^ security =boundaries $, and =boundaries $",
    Role.BUILD_VARIANTS: "=variants, ^ build time, ^ build and config*, configuration knobs, ^ build flags, "
    "security relevant config*",
    Role.INPUTS: "about inputs, ^ =inputs, input assumptions, ^ input handling, input trust, "
    "=trusted =inputs",
    Role.OUTPUTS: "about outputs, ^ =outputs, output guarantees",
    Role.DEPENDENCIES: "about dependencies, ^ =dependencies, dependency assumptions, "
    "^ third party dependencies",
    Role.ENVIRONMENT: "the environment, ^ environment $, ^ environment and, environment assumptions, "
    "environmental assumptions, ^ =assumptions $, operating environment, ^ runtime environment, "
    "deployment assumptions, security assumptions",
    Role.SCOPE: "^ scope, intended use, and scope $, system scope",
}
_CLOSING = (Role.NON_FINDINGS, Role.PROPERTIES_NOT_PROVIDED, Role.OUT_OF_SCOPE)
_PROMISES = "=guarantees|guarantee|promises|provides $, =protects|defends against $"
_INCLUDES = """
    scope, in, goals, guarantee, provide, properties, what, vulnerability, findings, valid,
    model, threat, mitigation, control
"""
_EXCLUDES = "not, non, out, outside, exclu*, false, invalid, =disclaimed"
_REPEATS = "^ appendix, back map, ^ =worked"
_ASIDES = (
    "^ =contents $, table of contents, worked example, routing examples, triage examples, legend, "
    "^ =references $, ^ changelog, revision history, ^ glossary"
)
_PROCESS = (
    "=reporting, ^ =report, to report, ^ disclos*, disclosure policy|process, responsible disclos*, "
    "coordinated disclos*, vulnerability disclos*, public disclos*, vulnerability handling, =publishing, "
    "bounty, safe harbor|harbour, ^ =credits, response time, "
    "^ contact, incident, security updates, ^ =supported versions, acknowledg*, ^ licen*"
)


def split_number(heading: str) -> tuple[str, str]:
    """`§11a Known non-findings` gives `11a` and `Known non-findings`."""
    heading = _DECORATION.sub("", squeeze(heading))
    number = _NUMBER.match(heading)
    return ((number[1] or "").lower() or number[2], heading[number.end() :]) if number else ("", heading)


@lru_cache(maxsize=1024)
def role_of(title: str) -> Role | None:
    """What is in brackets counts only if the rest says nothing."""
    for said in dict.fromkeys((title.partition("(")[0], title)):
        if role := next((role for role, phrases in _ROLES.items() if contains_phrase(said, phrases)), None):
            if role in _CLOSING and takes_both_sides(title):
                return Role.SCOPE if role is Role.OUT_OF_SCOPE else None
            return role
    asks = (
        contains_phrase(title, "^ what")
        and contains_phrase(title, _PROMISES)
        and not contains_phrase(title, _EXCLUDES)
    )
    return Role.PROPERTIES_PROVIDED if asks else None


def takes_both_sides(title: str) -> bool:
    """As "What is and is not a vulnerability" does. What stands under it is not thereby excluded."""
    first, *rest = _CONJUNCTION.split(" ".join(words(title.replace("/", " or ").replace("&", " and "))))
    includes = contains_phrase(first, _INCLUDES) and not contains_phrase(first, _EXCLUDES)
    return includes and contains_phrase(" ".join(rest), _EXCLUDES)


def is_aside(title: str) -> bool:
    """Whether what is under it only repeats, illustrates or explains the model."""
    if contains_phrase(title, _REPEATS):
        return role_of(title) is not Role.COMPANIONS
    return contains_phrase(title, _ASIDES) and role_of(title) is None


def is_about_process(title: str) -> bool:
    """Whether it is the part of a security policy that says how reports are sent and handled."""
    return contains_phrase(title, _PROCESS)
