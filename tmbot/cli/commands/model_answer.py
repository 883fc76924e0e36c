"""`tmbot model answer`: write a maintainer's answer into the model."""

import re
from argparse import ArgumentParser, Namespace

from tmbot.authoring.answering import AnswerKind, MaintainerAnswer, Stating, answer_question
from tmbot.authoring.answering.view import answered_json, answered_text, question_text
from tmbot.authoring.wording import this_month
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_files
from tmbot.base.text import fold
from tmbot.cli.output import add_format, print_result
from tmbot.cli.target import add_target, open_model
from tmbot.config import read_config
from tmbot.fixing import patch_of
from tmbot.job.trial import shifts
from tmbot.model.claim import Claim
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.sidecar.vocabulary import MONTH
from tmbot.views.shapes import question_json

_HOW = (
    "Nothing is written. To answer, add --agree, --reword TEXT or --reject [TEXT].\n"
    "With those, `--withdraw LINE` drops one guess, and `--as disclaimer` makes your words an exclusion."
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION", help="its id, such as Q3; with no answer, it is shown")
    add_target(parser, "--model")
    decision = parser.add_mutually_exclusive_group().add_argument
    decision(
        "--agree",
        "--accept",
        action="store_true",
        help="the proposed answer holds, and so do the claims that wait",
    )
    decision("--reword", metavar="TEXT", help="the same, in your own words")
    text = "they do not hold; TEXT says what does, and without it the question stays open"
    decision("--reject", metavar="TEXT", nargs="?", const="", help=text)
    text = "also state the answer as this (default: a property, if the question lands among them)"
    add("--as", dest="stating", type=Stating, choices=list(Stating), help=text)
    text = "a further guess that the answer confirms, by its line or id; may be repeated"
    add("--confirm", metavar="CLAIM", action="append", default=[], help=text)
    text = "a guess that the answer shows to be wrong; may be repeated"
    add("--withdraw", metavar="CLAIM", action="append", default=[], help=text)
    add("--date", metavar="YYYY-MM", help="when the answer was given (default: this month)")
    add("--dry-run", action="store_true", help="show the diff, and write nothing")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        if target.url and not arguments.dry_run:
            raise InputError("a git URL has no folder to write to", remedy="Clone it, or pass --dry-run.")
        question = _question(model, arguments.question)
        if not arguments.agree and arguments.reword is None and arguments.reject is None:
            json = {"schema_version": 1, "question": question_json(question), "written": False}
            print_result(arguments.format, json=json, text=f"{question_text(model, question)}\n\n{_HOW}")
            return ExitCode.PASSED
        answer = _answer(arguments, model, question)
        answered = answer_question(target.tree, model, answer, read_config(target.tree).severities)
        files, written = answered.edited.files, not arguments.dry_run
        patch = patch_of(target.tree, files)
        moved = shifts(target, answered.edited.tree)
        text = answered_text(answer, answered, moved, written=written)
        if written:
            write_files({target.folder.locate(path): content for path, content in files.items()})
    json = answered_json(answer, answered, moved, patch, written=written)
    print_result(arguments.format, json=json, text=text if written else f"{patch}\n{text}")
    return ExitCode.PASSED


def _answer(arguments: Namespace, model: ThreatModel, question: Question) -> MaintainerAnswer:
    month = arguments.date or this_month()
    if not re.fullmatch(rf"(?=19|20){MONTH}", month):
        raise InputError(f"`{month}` is not a month", remedy="Give --date as YYYY-MM.")
    if arguments.agree:
        decision, text = AnswerKind.ACCEPT, ""
    elif arguments.reword is not None:
        decision, text = AnswerKind.REWORD, arguments.reword
    else:
        decision, text = AnswerKind.REJECT, arguments.reject
    confirming, withdrawing = (
        tuple(_claim(model, name) for name in named) for named in (arguments.confirm, arguments.withdraw)
    )
    return MaintainerAnswer(question, decision, month, text, arguments.stating, confirming, withdrawing)


def _question(model: ThreatModel, name: str) -> Question:
    """Where a list starts its numbers again, the first of that id that is still open."""
    named = [one for one in model.questions if fold(one.id) in (fold(name), fold(f"Q{name}"))]
    if not named:
        still_open = ", ".join(dict.fromkeys(one.id for one in model.questions if not one.answered))
        remedy = f"Its open questions are {still_open}." if still_open else "It has no open question."
        raise InputError(f"the model does not ask `{name}`", place=model.path, remedy=remedy)
    return min(named, key=lambda question: question.answered)


def _claim(model: ThreatModel, name: str) -> Claim:
    for claim in model.claims:
        is_at_line = name.isdecimal() and claim.place.path == model.path and claim.place.covers(int(name))
        if is_at_line or name in (claim.id, str(claim.place)):
            return claim
    raise InputError(
        f"there is no claim `{name}`", place=model.path, remedy="`tmbot model claims` lists them."
    )
