"""How a rule is defined. `tmbot explain`, docs/rules.md and SARIF help all come from this one definition."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar

from tmbot.base.finding import Edit, Finding, Severity
from tmbot.base.place import Place
from tmbot.base.text import squeeze
from tmbot.model.vocabulary import Dialect

Subject = TypeVar("Subject")

SPEC_ERROR = {Dialect.SPEC: Severity.ERROR}
SPEC_WARNING = {Dialect.SPEC: Severity.WARNING}
ALWAYS_ERROR = dict.fromkeys(Dialect, Severity.ERROR)
ALWAYS_WARNING = dict.fromkeys(Dialect, Severity.WARNING)
ALWAYS_NOTE = dict.fromkeys(Dialect, Severity.NOTE)


class Problem(NamedTuple):
    """What a rule yields. Its id and severity are added for it."""

    place: Place
    message: str  # what was found; a sentence
    subject: str = ""  # names the element at fault; needed when `message` holds a line number or a count
    remedy: str = ""  # if it can say more than the rule's own
    related: tuple[Place, ...] = ()
    fix: tuple[Edit, ...] = ()  # only where it is safe to apply unread
    severity: Severity | None = None  # for a case that is milder than the rule's usual one


class Rule(NamedTuple, Generic[Subject]):
    id: str
    summary: str
    why: str
    remedy: str
    severities: Mapping[Dialect, Severity]  # a dialect that is absent does not owe the rule
    check: Callable[[Subject], Iterable[Problem]]
    fixable: bool = False

    def findings(self, subject: Subject, dialect: Dialect) -> Iterator[Finding]:
        if usual := self.severities.get(dialect):
            for problem in self.check(subject):
                severity = max(usual, problem.severity or usual, key=lambda severity: severity.rank)
                yield Finding(
                    rule=self.id,
                    severity=severity,
                    place=problem.place,
                    message=problem.message,
                    remedy=problem.remedy or self.remedy,
                    subject=problem.subject,
                    related=problem.related,
                    fix=problem.fix,
                )


def rule(
    rule_id: str,
    severities: Mapping[Dialect, Severity],
    *,
    summary: str,
    why: str,
    remedy: str,
    fixable: bool = False,
) -> Callable[[Callable[[Subject], Iterable[Problem]]], Rule[Subject]]:
    """Turn a function into a rule. The function does no I/O, printing or filtering.

    `summary` states what holds of a good model, `why` what goes wrong otherwise, `remedy` what to do.
    """
    texts = squeeze(summary).rstrip("."), squeeze(why), squeeze(remedy)
    return lambda check: Rule(rule_id, *texts, severities, check, fixable)


def rules_in(*modules: ModuleType) -> tuple[Rule[Any], ...]:
    """The rules that the modules define, in the order that they are written."""
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))
