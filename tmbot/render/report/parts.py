"""The pieces that a report is made of, and the phrases that recur in it.

Text here is plain, with code in backticks. Whoever shows it escapes it.
"""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Literal, NamedTuple

from tmbot.base.place import Place
from tmbot.base.text import counted, shorten
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, certainties_of
from tmbot.model.claim import Claim
from tmbot.model.vocabulary import ClaimKind, Disposition, Role
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import Json

NOTHING_READ = "no promise and no exclusion was found"
VULNERABILITIES = ("real vulnerability", "real vulnerabilities")

_KINDS = {
    Disposition.KNOWN_NON_FINDING: "known false positive",
    Disposition.UNSUPPORTED_COMPONENT: "exclusion",
    Disposition.NON_DEFAULT_BUILD: "unsupported setting",
    Disposition.DEPENDENCY_CONTRACT: "dependency clause",
    Disposition.TRUSTED_INPUT: "trusted input",
    Disposition.ADVERSARY_NOT_IN_SCOPE: "limit on the adversary",
    Disposition.PROPERTY_DISCLAIMED: "disclaimer",
    Disposition.VALID: "property",
    Disposition.VALID_HARDENING: "known misuse",
}
_TOPICS = {
    Role.HEADER: "its version and status",
    Role.SCOPE: "intended use",
    Role.OUT_OF_SCOPE: "what is out of scope",
    Role.ENVIRONMENT: "the environment",
    Role.BUILD_VARIANTS: "settings that change a guarantee",
    Role.PROPERTIES_PROVIDED: "what the project guarantees",
    Role.PROPERTIES_NOT_PROVIDED: "what it does not guarantee",
    Role.DOWNSTREAM: "what users must do",
    Role.NON_FINDINGS: "known false positives",
    Role.CHANGE_CONDITIONS: "when to revise the model",
    Role.COMPANIONS: "its companion files",
}


class Item(NamedTuple):
    text: str
    place: Place | None = None
    details: tuple["Item", ...] = ()
    diff: tuple["Run", ...] = ()  # the text in pieces, for a view that can strike words out


class Run(NamedTuple):
    """Words of a diff."""

    words: str
    fate: Literal["same", "gone", "new"] = "same"


class Group(NamedTuple):
    stage: Stage
    title: str
    items: Sequence[Item]
    pressing: bool = False  # it fails the job or is the point of the report, so it is shown first
    counted: bool = True
    is_notable: bool = False  # a terminal shows it without --verbose

    @property
    def heading(self) -> str:
        return f"{self.title} ({len(self.items):,})" if self.counted else self.title


class StageView(NamedTuple):
    """How a stage is shown: the `VIEW` of the module of its name. All but `as_json` may assume it ran."""

    summary: Callable[[Assessment], str]  # one line
    groups: Callable[[Assessment], Iterable[Group]]
    as_json: Callable[[Assessment], Json | None]  # under its name in the scorecard
    failures: Callable[[Assessment], Iterable[str]] = lambda _: ()  # each completes "Threat model failed: "
    steps: Callable[[Assessment], Iterable[Item]] = lambda _: ()  # what would mend it


def view_of(stage: Stage) -> StageView:
    view: StageView = import_module(f"tmbot.render.report.{stage}").VIEW
    return view


def kind_of(claim: Claim) -> str:
    if claim.kind is ClaimKind.DUTY:
        return "duty of the operator or caller"
    return _KINDS.get(
        claim.disposition or Disposition.MODEL_GAP, "header line" if claim.role is Role.HEADER else "claim"
    )


def cited(claim: Claim) -> str:
    """`disclaimer in §9`."""
    if claim.section.startswith("§"):
        return f"{kind_of(claim)} in {claim.section}"
    heading = excerpt(claim.name or claim.section, 40).rstrip(".:")
    return f"{kind_of(claim)} under “{heading}”" if heading else kind_of(claim)


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def quoted(claim: Claim, width: int = 160) -> str:
    return f"“{excerpt(claim.text, width)}”"


def excerpt(text: str, width: int) -> str:
    """Shortened, without leaving a code span open."""
    cut = shorten(text, width)
    return cut + "`" * (cut.count("`") % 2)


def titled(result: Result) -> str:
    title = excerpt(result.past.report.title, 90)
    return f"{result.past.id} ({title})" if title else result.past.id


def as_sure_as(results: Iterable[Result], statement: str) -> str:
    """A statement about some results, with how they are known."""
    counts = certainties_of(results)
    if counts.are_guesses_alone:
        return f"{statement} (a guess)"
    return f"{statement} ({counts})" if any(counts) else statement


def would(results: Sequence[Result], action: str) -> str:
    """`would ACTION`, or `may ACTION` where that is only guessed."""
    verb = "may" if certainties_of(results).are_guesses_alone else "would"
    return as_sure_as(results, f"{verb} {action}")


def role_name(role: Role) -> str:
    """Completes "a section on ..."."""
    return _TOPICS.get(role, role.replace("_", " "))


def closed_controls(history: HistoryScore) -> str:
    rate = history.controls_closed
    closes = f"it closes {rate.count:,} of {counted(rate.total, 'rejected report')}"
    return as_sure_as(history.scored(Kind.CONTROL), closes)
