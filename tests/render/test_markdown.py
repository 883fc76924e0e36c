import re

import cmarkgfm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pastebox import PASTEBOX
from tmbot.base.finding import Finding, Severity
from tmbot.base.outcome import Outcome
from tmbot.base.place import Place
from tmbot.base.target import open_target
from tmbot.job import run_job
from tmbot.render.markdown import render_markdown, render_stage
from tmbot.render.report.outline import Presentation
from tmbot.rules.validation import Validation
from tmbot.scorecard import Stage, StageResult
from tmbot.views import escape

BLOB = "https://example.invalid/o/r/blob/abc"
MARKUP = [
    "@someone",
    "#12",
    "<img src=x>",
    "![i](u)",
    "|",
    "`",
    "``",
    "<!--",
    "\n",
    "www.example.com",
    "http://example.com",
]
UNTRUSTED = st.lists(
    st.sampled_from([*MARKUP, "</details>", "\\", "*", "# ", "::error::", "##[", "a", " "]), max_size=8
).map("".join)


def html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(
        markdown, options=cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    )


def tags(markdown):
    return [tag for tag in re.findall(r"<(/?\w+)", html(markdown)) if tag.strip("/") != "code"]


@pytest.fixture(scope="module")
def card():
    with open_target(str(PASTEBOX)) as target:
        return run_job(target)


def with_findings(card, findings):
    stages = {**card.worst.stages, Stage.VALIDATION: StageResult(Validation(tuple(findings)), Outcome.FAIL)}
    return card._replace(assessments=(card.worst._replace(stages=stages),))


def test_the_comment_has_the_verdict_first_then_a_row_a_stage_then_what_to_do(card):
    comment = render_markdown(Presentation(card), blob_url=BLOB)
    assert comment.startswith("### ❌ Threat model failed: it may close 1 real vulnerability")
    assert re.findall(r"<tr>\n<td>(\w+)", html(comment)) == ["Validation", "Gaps", "History", "Retrieval"]
    assert comment.index("What to do next") < comment.index("<details")
    assert re.search(rf"{BLOB}/THREAT_MODEL\.md\?plain=1#L\d+-L\d+", comment)


@given(text=UNTRUSTED)
def test_untrusted_text_adds_no_markup_and_pings_nobody(card, text):
    def comment(text):
        finding = Finding("X.y", Severity.ERROR, Place(f"p{text}"), f"m{text}", f"r{text}")
        return render_markdown(Presentation(with_findings(card, [finding])), blob_url=BLOB)

    assert tags(comment(text)) == tags(comment("plain"))
    shown = re.sub(r"<code>.*?</code>|href=\"[^\"]*\"", "", html(comment(text)))
    assert not re.search(r"@someone|#12", shown)


@given(UNTRUSTED)
def test_untrusted_text_runs_no_workflow_command(text):
    assert not re.search(r"^\s*::|##\[", escape.terminal(text), re.MULTILINE)


@pytest.mark.parametrize("limit", [6_000, 65_535])
def test_thousands_of_findings_fit_the_limit_with_errors_first(card, limit):
    severities = [Severity.ERROR] + [Severity.WARNING] * 4_999
    many = with_findings(
        card, (Finding("X.y", each, Place("a.md"), "字" * 90, "Mend it.") for each in severities)
    )
    for body in (
        render_markdown(Presentation(many), limit=limit),
        render_stage(Presentation(many), Stage.VALIDATION, limit=limit).body,
    ):
        assert len(body.encode()) <= limit
        assert "error `X.y`" in body
        assert "more, in the scorecard" in body
        assert body.count("<details") == body.count("</details>")
