"""Defects that any model's prose can have. The model stands alone, so that no companion echoes them."""

import re
from dataclasses import replace

from tmbot.evaluation.mutation.case import Case, NotApplicableError, first
from tmbot.evaluation.mutation.mutant import Family
from tmbot.model.markup import markup_of
from tmbot.model.threat_model import CORRECTIONS_PATH, Question
from tmbot.model.vocabulary import Disposition, ModelStatus, Role
from tmbot.rules.fixes import apply_edits
from tmbot.rules.prose.provenance import confidence_matches

_MORE_WORDS_THAN_ANYONE_READS = 8000


def alone(case: Case) -> Case:
    return Case(case.path, {case.path: case.files[case.path]})


def recounted(case: Case) -> Case:
    """With the header's tally mended, where a defect takes tags with it."""
    edits = [edit for problem in confidence_matches.check(case.model) for edit in problem.fix]
    return replace(case, files={**case.files, case.path: apply_edits(case.files[case.path], edits)})


mutant = Family(alone)


@mutant("The whole model is inside a comment", "MODEL.has-claims")
def hidden_in_a_comment(case: Case) -> Case:
    case.require_markdown()
    return case.writing({case.path: f"<!--\n{case.model.text.replace('-->', '')}\n-->\n"})


@mutant("A paragraph is dummy Latin", "MODEL.no-filler")
def filler(case: Case) -> Case:
    return case.saying("Lorem ipsum dolor sit amet, consectetur adipiscing elit.")


@mutant(
    "The section of guarantees states none",
    "MODEL.guarantee-has-claim",
    "G2.section-1.11",
    "G3.worked-examples",
)
def guarantees_emptied(case: Case) -> Case:
    case.require_markdown()
    place = case.section(Role.PROPERTIES_PROVIDED).place
    first((claim for claim in case.model.claims if place.covers(claim.place.line)), "guarantee to remove")
    return recounted(case.replacing(place, case.model.lines[place.line - 1] + "\n"))


@mutant("A claim rests on a hedge", "G1.no-hedge-tags")
def hedge_tag(case: Case) -> Case:
    return case.saying("The host is run by careful people (generally known).")


@mutant("The header's tally is wrong", "G1.confidence-matches")
def tally_wrong(case: Case) -> Case:
    tally = first([each for each in [case.model.tally] if each and not each.approximate], "exact tally")
    place = case.model.place(tally.line, tally.line + 1)
    return case.substituting(place, r"\d+(?=\W+documented)", str(tally.documented + 1000), "plain tally", 1)


@mutant("A tag waits for a question that nobody asks", "G1.inferred-has-questions")
def tag_without_question(case: Case) -> Case:
    question = _awaited(case)
    tag = next(tag for tag in case.model.tags if question.id in tag.provenance.questions)
    return case.substituting(case.model.place(tag.line), rf"\b{question.id}\b", "Q999", "tag on one line")


@mutant("Two questions share an id", "MODEL.unique-questions")
def question_repeated(case: Case) -> Case:
    place = _awaited(case).place
    return recounted(case.following(place.end_line, "\n" + case.source(place)))


@mutant("A tag still waits for a question that is answered", "MODEL.answered-question")
def question_answered(case: Case) -> Case:
    question = _awaited(case)
    pattern = rf"\b{question.id}\b[.:*]*(?: [—–-])?"
    return case.substituting(question.place, pattern, r"\g<0> (Answered.)", "question with a written id", 1)


@mutant("The model's status is `accepted`, with claims still inferred", "MODEL.accepted-is-confirmed")
def accepted_too_soon(case: Case) -> Case:
    model = case.model
    first((tag for tag in model.tags if not tag.provenance.basis.is_confirmed), "unconfirmed claim")
    line = first([model.status_line] if model.status is not ModelStatus.ACCEPTED else [], "draft status")
    return case.substituting(
        model.place(line), r"(\bstatus\b[*_]*:[*_]*).*", r"\1 accepted.", "plain status line"
    )


@mutant("A claim routes to a label that the model's table lacks", "MODEL.known-disposition")
def invented_disposition(case: Case) -> Case:
    case.require_markdown()
    first((label for label in case.model.labels if label.text in tuple(Disposition)), "table of dispositions")
    if case.model.label("OUT-OF-MODEL"):
        raise NotApplicableError("the model's table takes any reason for being out of the model")
    return case.saying("Reports about the weather are closed as `OUT-OF-MODEL: made-up-route`.")


@mutant("What a property promises is also disclaimed", "MODEL.promised-and-disclaimed")
def promise_disclaimed(case: Case) -> Case:
    case.require_markdown()
    tag = "*(documented, README)*"
    promised = f"- **No leak of the weather.** *Violation symptom:* rain. *Tier:* security-critical. {tag}"
    disclaimed = f"- **Leak of the weather.** It is not a vulnerability. {tag}"
    promising = case.following(case.section(Role.PROPERTIES_PROVIDED).place.line, f"\n{promised}\n")
    return recounted(promising.saying(disclaimed, Role.PROPERTIES_NOT_PROVIDED))


@mutant("A merge conflict is unresolved", "MODEL.no-merge-conflict")
def merge_conflict(case: Case) -> Case:
    return case.saying(f"{'<' * 7} ours\nOne wording.\n\n{'=' * 7}\n\nAnother wording.\n{'>' * 7} theirs")


@mutant("A section appears twice", "MODEL.unique-sections")
def section_repeated(case: Case) -> Case:
    case.require_markdown()
    numbered = (each for each in case.model.sections if each.number and each.role is Role.CHANGE_CONDITIONS)
    place = first(numbered, "numbered section on what would change it").place
    return recounted(case.following(place.end_line, "\n" + case.source(place)))


@mutant("A link leads to no section", "MODEL.section-links")
def broken_anchor(case: Case) -> Case:
    case.require_markdown()
    return case.saying("The rest is in [another part](#made-up-anchor) of this document.")


@mutant("No property gives its symptom", "G3.property-symptom-tier")
def symptoms_unnamed(case: Case) -> Case:
    places = [each.place for each in case.model.sections if each.role is Role.PROPERTIES_PROVIDED]
    stated = " ".join(claim.text for claim in case.model.claims_of(Role.PROPERTIES_PROVIDED))
    first([re.search("(?i)symptom|violat", stated)], "property with a symptom")
    whole = case.model.place(places[0].line, places[-1].end_line)
    return case.substituting(whole, r"symptom|violat[a-z]*", "remark", "property with a symptom")


@mutant("The model is too long to read", "G4.length")
def padded(case: Case) -> Case:
    return case.saying(" ".join(f"word{number}" for number in range(_MORE_WORDS_THAN_ANYONE_READS)))


@mutant("The model gives the project advice", "G4.no-audit-output")
def advice(case: Case) -> Case:
    return case.saying("We recommend a rewrite of the parser.")


@mutant("A suppression gives no reason", "IGNORE.well-formed")
def suppression_without_reason(case: Case) -> Case:
    case.require_markdown()
    return case.saying("<!-- tmbot:ignore G4.length -->")


@mutant("A suppression has nothing to suppress", "IGNORE.used")
def suppression_unused(case: Case) -> Case:
    case.require_markdown()
    return case.saying("<!-- tmbot:ignore SC.schema: left over from an earlier draft -->")


def _awaited(case: Case) -> Question:
    """An open question that is the only one that some tag waits for."""
    waiting = (tag.provenance for tag in case.model.tags if not tag.provenance.basis.is_confirmed)
    questions = (case.model.question(each.questions[0]) for each in waiting if len(each.questions) == 1)
    return first((each for each in questions if each and not each.answered), "question that a tag waits for")


@mutant("An included file is missing", "MODEL.include-unread")
def missing_include(case: Case) -> Case:
    directives = {"asciidoc": "include::gone.adoc[]", "rst": ".. include:: gone.rst"}
    return case.saying(directives.get(markup_of(case.path, case.model.text), "{{#include gone.md}}"))


@mutant("A correction names words that the model does not have", "MODEL.correction-unapplied")
def stale_correction(case: Case) -> Case:
    return case.writing({CORRECTIONS_PATH: "claims: [{passage: words that stand nowhere, kind: closing}]"})
