"""A badge for a README: an SVG, and the JSON that a shields.io endpoint badge reads."""

from dataclasses import dataclass

from tmbot.base.outcome import Outcome
from tmbot.history.score import State
from tmbot.scorecard import Scorecard

_LABEL = "threat model"
_GREEN, _RED, _AMBER, _BLUE, _GREY = "1a7f37", "cf222e", "9a6700", "0969da", "6e7781"
_CHARACTER_WIDTH = 6.4
_PADDING = 6


@dataclass(frozen=True)
class Badge:
    """Its words are tmbot's own, so nothing in it needs escaping."""

    message: str
    colour: str

    @classmethod
    def of(cls, scorecard: Scorecard) -> "Badge":
        """It speaks of the model, and a job may pass that replayed nothing or answered only for a change."""
        histories = [assessment.history for assessment in scorecard.assessments if assessment.history]
        is_failing = scorecard.outcome is Outcome.FAIL or any(each.misses for each in histories)
        backed = scorecard.pooled(lambda history: history.backed)
        if is_failing:
            return cls("failing", _RED)
        if scorecard.outcome is Outcome.ERROR:
            return cls("could not run", _AMBER)
        if scorecard.outcome is Outcome.NOT_MEASURED or not backed.total:
            return cls("not measured", _GREY)
        counts, share = scorecard.certainties(), f"{backed.count} of {backed.total}"
        if counts.are_guesses_alone:
            return cls(f"first reading, may back {share}", _BLUE)
        how = scorecard.certainties(State.BACKED)
        # A guess never turns it green.
        return cls(f"passing, backs {share}" + f" ({how})" * any(how), _BLUE if counts.guessed else _GREEN)

    def endpoint(self) -> dict[str, object]:
        return {"schemaVersion": 1, "label": _LABEL, "message": self.message, "color": self.colour}

    def svg(self) -> str:
        left, right = (round(len(text) * _CHARACTER_WIDTH) + 2 * _PADDING for text in (_LABEL, self.message))
        return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
  <title>{_LABEL}: {self.message}</title>
  <rect width="{left}" height="20" fill="#444d56"/>
  <rect x="{left}" width="{right}" height="20" fill="#{self.colour}"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="{_PADDING}" y="14" textLength="{left - 2 * _PADDING}">{_LABEL}</text>
    <text x="{left + _PADDING}" y="14" textLength="{right - 2 * _PADDING}">{self.message}</text>
  </g>
</svg>
"""
