"""The generator that needs no network and no key."""

from tmbot.authoring.drafting.generator import Assignment, Files, Repair
from tmbot.authoring.survey.full_draft import write_full_draft
from tmbot.base.tree import EditedTree
from tmbot.model.companions import PROSE
from tmbot.model.reading import read_model
from tmbot.rules import source
from tmbot.rules.source.build import scope_matches
from tmbot.rules.source.lines import resolves


class SurveyGenerator:
    name = "survey"
    can_repair = False  # it would write the same again
    needs_source = True

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        return {PROSE: survey_draft(assignment).encode()}


def survey_draft(assignment: Assignment) -> str:
    """A first version is put to the rules, which know what the build compiles and which lines are code."""
    tree = EditedTree(assignment.tree, {PROSE: write_full_draft(assignment.survey).encode()})
    findings = list(source.check(read_model(tree, PROSE), tree))
    built = {one.subject for one in findings if one.rule == scope_matches.id}
    prose = write_full_draft(assignment.survey, built)
    for citation in (one.subject for one in findings if one.rule == resolves.id):
        prose = prose.replace(f"`{citation}`", f"`{citation.rpartition(':')[0]}`")
    return prose
