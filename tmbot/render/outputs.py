"""The files that a run leaves behind."""

from tmbot.authoring.drafting.view import draft_files
from tmbot.base.data import to_json
from tmbot.render.badge import Badge
from tmbot.render.html.report import render_html
from tmbot.render.markdown import render_markdown
from tmbot.render.sarif import sarif_of
from tmbot.render.scorecard_json import scorecard_json
from tmbot.scorecard import Scorecard

SCORECARD = "scorecard.json"
REPORT = "report.md"
SARIF = "findings.sarif"
PAGE = "report.html"
BADGE = "badge.svg"
BADGE_ENDPOINT = "badge.json"


def output_files(scorecard: Scorecard, *, blob_url: str = "") -> dict[str, str]:
    """By name."""
    badge = Badge.of(scorecard)
    draft = scorecard.worst.draft
    return (draft_files(draft) if draft else {}) | {
        SCORECARD: to_json(scorecard_json(scorecard)),
        REPORT: render_markdown(scorecard, blob_url=blob_url),
        SARIF: to_json(sarif_of(scorecard)),
        PAGE: render_html(scorecard),
        BADGE: badge.svg(),
        BADGE_ENDPOINT: to_json(badge.endpoint()),
    }
