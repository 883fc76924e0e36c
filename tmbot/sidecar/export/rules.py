"""The JSON rules: the export is well formed, and says no more and no less than the sidecar."""

from collections.abc import Iterator

from tmbot.base.data import Data, to_json
from tmbot.base.finding import Edit, Finding, Severity
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.base.text import encoding_of
from tmbot.model.rule import rules_in
from tmbot.model.threat_model import Companion, ThreatModel
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar import rules as sidecar_rules
from tmbot.sidecar.export import agreement, form
from tmbot.sidecar.export.building import build_export
from tmbot.sidecar.export.exported import Exported
from tmbot.sidecar.export.stamp import stamp_of_export
from tmbot.sidecar.links import links_of

RULES = rules_in(form, agreement)


def check(model: ThreatModel) -> Iterator[Finding]:
    if not model.export or _is_of_another_tool(model, model.export):
        return
    findings = findings_in(model, model.export)
    fix = regenerate(model) if findings else ()
    if fix and all(finding.fix for finding in findings):
        yield from findings  # each has a smaller edit of its own
    else:
        yield from (finding._replace(fix=fix) for finding in findings)


def findings_in(model: ThreatModel, export: Companion) -> list[Finding]:
    """What is wrong with an export, whether or not it is the one beside the model."""
    links = links_of(model)
    if not links and not (model.sidecar and model.sidecar.error):
        return list(form.requires_sidecar.findings(export, model.dialect))
    findings = list(form.schema_valid.findings(export, model.dialect))
    if links and export.data and isinstance(export.data.value, dict):
        exported = Exported(links, Record(export.data, []))
        rules = (rule for rule in RULES if rule not in (form.requires_sidecar, form.schema_valid))
        findings += [finding for rule in rules for finding in rule.findings(exported, model.dialect)]
    return findings


def _is_of_another_tool(model: ThreatModel, export: Companion) -> bool:
    """Diagram editors save a `threat-model.json` too. Only the spec dialect reserves the name."""
    text = export.raw.decode(encoding_of(export.raw), "replace")
    return (
        model.dialect is not Dialect.SPEC
        and '"spec_version"' not in text
        and "properties_provided" not in text
    )


def regenerate(model: ThreatModel) -> tuple[Edit, ...]:
    """A new export of the same commit, provided that it is sound and so is the sidecar that it comes from."""
    links, export = links_of(model), model.export
    if not links or not export or _is_of_another_tool(model, export):
        return ()
    value = build_export(links, stamp_of_export(export))
    if findings_in(model, Companion(export.path, b"", Data(export.path, value))):
        return ()
    if any(finding.severity is Severity.ERROR and not finding.fix for finding in sidecar_rules.check(model)):
        return ()
    return (Edit(Place(export.path), None, to_json(value)),)
