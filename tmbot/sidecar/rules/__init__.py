"""The SC rules: the sidecar is well formed, and says what the prose says."""

from collections.abc import Iterable, Iterator

from tmbot.base.finding import Finding
from tmbot.model.rule import rules_in
from tmbot.model.threat_model import ThreatModel
from tmbot.sidecar.links import links_of
from tmbot.sidecar.rules import agreement, binding, header, layout, records

_MOST_RELATED = 10
_FILE_RULES = (layout.readable, layout.home_made)  # for a file that the others cannot read

RULES = rules_in(layout, binding, header, records, agreement)


def check(model: ThreatModel) -> Iterator[Finding]:
    if links := links_of(model):
        for rule in RULES:
            if rule not in _FILE_RULES:
                yield from _once_each(rule.findings(links, model.dialect))
    elif model.sidecar:
        for rule in _FILE_RULES:
            yield from rule.findings(model.sidecar, model.dialect)


def _once_each(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One fault that shows in many records, such as a renamed id, is one finding with many places."""
    alike: dict[str, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(finding.subject or finding.message, []).append(finding)
    for first, *others in alike.values():
        places = dict.fromkeys((*first.related, *(other.place for other in others)))
        yield first._replace(related=tuple(place for place in places if place != first.place)[:_MOST_RELATED])
