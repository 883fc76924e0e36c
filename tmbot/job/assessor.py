"""Running the stages on one model."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tmbot.base.tree import Tree
from tmbot.config import Config, Selected
from tmbot.gaps import find_gaps
from tmbot.history.score import HistoryScore
from tmbot.job.options import JobOptions
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Validation, validate
from tmbot.scorecard import Assessment, Stage

if TYPE_CHECKING:
    from tmbot.change.code import CodeChange
    from tmbot.job.past import Past


class Assessor:
    """Holds what every model of a job is measured against: the settings and the past of a trusted tree."""

    def __init__(
        self, trusted: Tree, config: Config, options: JobOptions, code: "CodeChange | None" = None
    ) -> None:
        self.trusted = trusted
        self.config = config
        self.options = options
        self._code = code

    @cached_property
    def past(self) -> "Past":
        from tmbot.job.past import Past

        return Past(self.trusted, self.config, self.options, self._code)

    def assess(self, tree: Tree, selected: Selected) -> Assessment:
        model = read_model(tree, selected.entry.path)
        assessment = self.validated(model, selected, validate(model, tree, self.config.severities))
        if self.options.validate_only:
            return assessment
        from tmbot.job.pins import check_pins

        retrieval = check_pins(self.trusted, self.config, selected.entry, model)
        return self.measured(replace(assessment, retrieval=retrieval), selected)

    def validated(self, model: ThreatModel, selected: Selected, validation: Validation) -> Assessment:
        return Assessment(model, selected.reason, validation, find_gaps(model), self.config.fail_on)

    def measured(
        self, assessment: Assessment, selected: Selected, *, is_untouched: bool = False
    ) -> Assessment:
        """With the stages that follow validation. Nothing is paid for a model that is untouched."""
        options, model = self.options, assessment.model
        required = set()
        if is_untouched and not self.past.reader.is_deterministic:
            history = HistoryScore(skipped="the model is untouched, so the reader was not asked again")
        else:
            history = self.past.replay(model, selected.entry)
            required |= {Stage.HISTORY} if options.require_history else set()
        judgement = options.judge(model) if options.judge and not is_untouched else None
        required |= {Stage.JUDGE} if options.require_judge else set()
        return replace(assessment, history=history, judgement=judgement, required=frozenset(required))
