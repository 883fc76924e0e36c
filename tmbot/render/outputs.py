"""The files that a run leaves behind."""

from tmbot.base.data import to_json
from tmbot.render.badge import Badge
from tmbot.render.html.report import render_html
from tmbot.render.markdown import render_markdown
from tmbot.render.report.outline import Presentation
from tmbot.render.sarif import sarif_of
from tmbot.render.scorecard_json import scorecard_json

SCORECARD = "scorecard.json"
REPORT = "report.md"
SARIF = "findings.sarif"
PAGE = "report.html"
BADGE = "badge.svg"
BADGE_ENDPOINT = "badge.json"


def output_files(shown: Presentation, *, blob_url: str = "") -> dict[str, str]:
    """By name."""
    scorecard = shown.scorecard
    badge = Badge.of(scorecard)
    drafted = {}
    if draft := scorecard.worst.draft:
        from tmbot.authoring.drafting.view import draft_files

        drafted = draft_files(draft)
    return drafted | {
        SCORECARD: to_json(scorecard_json(scorecard)),
        REPORT: render_markdown(shown, blob_url=blob_url),
        SARIF: to_json(sarif_of(scorecard)),
        PAGE: render_html(shown),
        BADGE: badge.svg(),
        BADGE_ENDPOINT: to_json(badge.endpoint()),
    }
