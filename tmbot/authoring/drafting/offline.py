"""The generators that need no network and no key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tmbot.authoring.drafting.generator import Assignment, Files, Repair
from tmbot.authoring.survey.facts import ProjectStatement
from tmbot.authoring.survey.full_draft import write_full_draft
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.companions import PROSE
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.rules import source
from tmbot.rules.source.build import scope_matches
from tmbot.rules.source.lines import resolves

if TYPE_CHECKING:
    from tmbot.history.dataset import PastReport


class SurveyGenerator:
    name = "survey"
    can_repair = False  # it would write the same again
    needs_source = True

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        return {PROSE: survey_draft(assignment).encode()}


@dataclass(frozen=True)
class ShortGenerator(SurveyGenerator):
    advisories: Sequence["PastReport"] = ()

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        from tmbot.authoring.survey.short_draft import write_short_draft

        survey, tree = assignment.survey, assignment.tree
        built = _subjects(write_full_draft(survey), tree, scope_matches.id)
        unfit: set[ProjectStatement] = set()
        while True:
            draft = write_short_draft(survey, self.advisories, built, unfit)
            model = read_model(EditedTree(tree, {PROSE: draft.text.encode()}), PROSE)
            if not (misread := [said for said in draft.quoted if not _is_read_as_meant(said, model)]):
                return {PROSE: _without_bad_lines(draft.text, tree).encode()}
            unfit.update(misread)


def survey_draft(assignment: Assignment) -> str:
    survey, tree = assignment.survey, assignment.tree
    built = _subjects(write_full_draft(survey), tree, scope_matches.id)
    return _without_bad_lines(write_full_draft(survey, built), tree)


def _subjects(prose: str, tree: Tree, rule: str) -> set[str]:
    """A first version is put to the rules, which know what the build compiles and which lines are code."""
    tree = EditedTree(tree, {PROSE: prose.encode()})
    return {one.subject for one in source.check(read_model(tree, PROSE), tree) if one.rule == rule}


def _without_bad_lines(prose: str, tree: Tree) -> str:
    for citation in _subjects(prose, tree, resolves.id):
        prose = prose.replace(f"`{citation}`", f"`{citation.rpartition(':')[0]}`")
    return prose


def _is_read_as_meant(said: ProjectStatement, model: ThreatModel) -> bool:
    """Under another heading, the same words can be read otherwise."""

    def side(disposition: Disposition | None) -> bool | None:
        return disposition.closes if disposition else None

    citation = f"`{said.place}`"
    quoting = [
        one
        for one in model.passages
        if one.text.startswith("“") and citation in " ".join(model.source(one.place))
    ]
    is_faithful = not any(one.provenance and one.provenance.misquotes for one in quoting)
    return is_faithful and {side(one.disposition) for one in quoting} == {side(said.disposition)}
