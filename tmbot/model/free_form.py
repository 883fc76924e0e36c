"""Reading a free-form model: an entry's structure counts first, then the words above it, then its own."""

import re
from collections.abc import Mapping

from tmbot.model.claim import Classification
from tmbot.model.cues import (
    BY_CUE,
    Cue,
    Hint,
    cues_in,
    first_cue,
    hints_in,
    is_advice,
    is_conditional,
    without_premise,
)
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.outline import THREAT_ID, Outline
from tmbot.model.sides import (
    Above,
    ListKind,
    Side,
    closes,
    opening_of,
    says_it_is_in_scope,
    side_above,
    side_of_title,
)
from tmbot.model.threats import (
    Detail,
    ThreatStatus,
    answer_in,
    detail_of,
    details_of,
    label_of,
    status_in,
    values,
)
from tmbot.model.vocabulary import BY_ROLE, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences
from tmbot.text.words import has_negation

_BY_STATUS = {
    ThreatStatus.DEFENDED: Classification(Disposition.VALID, "its status says that it is defended against"),
    ThreatStatus.ACCEPTED: Classification(
        Disposition.PROPERTY_DISCLAIMED, "its status says that the risk is accepted"
    ),
    ThreatStatus.EXCLUDED: Classification(
        Disposition.UNSUPPORTED_COMPONENT, "its status says that it is out of scope"
    ),
    ThreatStatus.OPEN: Classification.both_ways(
        "it is a threat that is neither defended against nor accepted"
    ),
}
_QUESTIONS = (  # that a column may ask, and what a no comes to
    ("vulnerability|vuln|cve|valid, security issue|bug", Disposition.KNOWN_NON_FINDING),
    ("=protected|defended|prevented|covered|guaranteed $", Disposition.PROPERTY_DISCLAIMED),
)
_RATING = "^ very|low|medium|moderate|high|critical|none|negligible|minimal|n"
_WORDS = {
    Cue.TRUSTED: "it says that something is trusted",
    Cue.NOT_PROVIDED: "it says that something is not provided",
    Cue.EXCLUDED: "it says that something is out of scope",
    Cue.NOT_A_VULNERABILITY: "it says that this is no vulnerability",
    Cue.CONDITION: "it sets a condition that a report must meet",
}
DOUBTED = Classification.both_ways("it stands among promises, and its words take something back")
_LEFT_TO_OTHERS = Classification.both_ways("its mitigation is partly missing, or left to others")
_ADVICE = Classification.both_ways("it says what to do, and not that it is done")
_ONLY_NAMES = Classification(None, "it names what the model covers, and promises nothing")
_ASSUMES_THE_WORST = (
    "attacker|adversary can|may|has|control|know, untrusted, not ... trust|assume|safe|secure|rely"
)
_OBLIGATIONS = {Hint.PROMISE, Hint.DUTY}
_NO_PROMISE = (Hint.DUTY, Hint.LACK, Hint.PROCESS)
_BRACKETS = r" \([^()]{20,}\)"  # what is said in passing
_LONGEST_LABEL = 4  # words
_FEW_SENTENCES = 5


def by_structure(entry: Entry, outline: Outline) -> Classification | None:
    """What its columns or labels say. None if it has none that tell."""
    details = details_of(entry)
    above = side_above(entry)
    if found := _by_label(entry) or _by_answers(entry, details, above):
        return found
    side = above.side if above else None
    is_excluded = closes(side) or BY_ROLE.get(entry.part.role, Disposition.VALID).closes
    return None if is_excluded else _as_threat(entry, details, side, outline)


def by_wording(entry: Entry, outline: Outline) -> Classification:
    above = side_above(entry)
    if above is None:
        return by_own_words(entry, outline)
    if isinstance(above.side, Cue) and above.side.closes and above.side is not Cue.CONDITION:
        return _under_exclusions(entry, above.side, above.why)
    if above.side is ListKind.ASSUMPTIONS:
        return _under_assumptions(entry, above, outline)
    if above.side not in (ListKind.INVENTORY, Cue.UNTRUSTED, Cue.CONDITION):
        return _under_promises(entry, above, outline)
    own = by_own_words(entry, outline, verdicts_only=True)
    if above.side is Cue.CONDITION and not own.closes:
        return Classification.both_ways("a report must meet it, so only its opposite closes")
    return own


def takes_something_back(entry: Entry) -> bool:
    """Whether it excludes something, so that it cannot be part of a promise."""
    return closes(side_of_title(label_of(entry.first))) or any(cue.closes for cue in cues_in(entry.text))


def _by_label(entry: Entry) -> Classification | None:
    """`In scope: ...`, `Residual risk: ...`."""
    is_placed = entry.part.role in (*BY_ROLE, Role.ADVERSARIES)
    if is_placed or entry.first.kind in (BlockKind.ROW, BlockKind.HEADING):
        return None
    label = label_of(entry.first)
    said = entry.text[len(label) :]
    heads_a_list = len(entry.blocks) > 1 and label == entry.first.text.rstrip(".:")
    if heads_a_list and contains_phrase(label, f"{_RATING} $"):
        return Classification(Disposition.VALID, "it lists the flaws of one severity")
    side = side_of_title(label) if len(label.split()) <= _LONGEST_LABEL else None
    if not isinstance(side, Cue) or side not in BY_CUE or contains_phrase(label, "^ exception"):
        return None
    if side.closes:
        return _under_exclusions(entry, side, f"it is labelled “{label}”")
    if Hint.HARM not in hints_in(said) and entry.part.role is Role.SCOPE:
        return _ONLY_NAMES
    if _has_later_exclusion(entry):
        return DOUBTED
    return Classification(Disposition.VALID, f"it is labelled “{label}”")


def _by_answers(entry: Entry, details: Mapping[str, str], above: Above | None) -> Classification | None:
    """A yes or a no to "Is it a vulnerability?", asked by its column, its heading or the words above."""
    if entry.part.title.endswith("?") and entry.first in (entry.part.heading, *entry.part.blocks[:1]):
        details = {entry.part.title: entry.part.blocks[0].text, **details}
    answers = {name: answer for name, cell in details.items() if (answer := answer_in(cell)) is not None}
    is_asked_above = above and above.side is Cue.VULNERABILITY
    for question, denial in (*_QUESTIONS, (None, Disposition.KNOWN_NON_FINDING)):
        given = {
            answer
            for name, answer in answers.items()
            if (contains_phrase(name, question) if question else is_asked_above)
        }
        if given == {True}:
            return Classification(Disposition.VALID, "it is answered “yes”")
        if given == {False} and not values(details, Detail.DEFENCE):
            return Classification(denial, "it is answered “no”")
        if len(given) > 1:
            return Classification.both_ways("it is answered both “yes” and “no”")
    return None


def _as_threat(
    entry: Entry, details: Mapping[str, str], side: Side | None, outline: Outline
) -> Classification | None:
    """None if it is no threat record."""
    defences, statuses = values(details, Detail.DEFENCE), values(details, Detail.STATUS)
    is_row = entry.first.kind is BlockKind.ROW
    is_threat = (
        side is ListKind.THREATS or values(details, Detail.THREAT) or bool(THREAT_ID.match(entry.part.title))
    )
    is_defended = defences and (is_row or is_threat or side is not ListKind.INVENTORY)
    is_record = statuses or is_row or values(details, Detail.ADVICE)
    if not (is_defended or (is_threat and is_record)):
        return None
    if is_row and not outline.ids.isdisjoint(THREAT_ID.findall(entry.first.cells[0])):
        return Classification(None, "it sums up a threat that has a section of its own")
    if Cue.NOT_A_VULNERABILITY in map(first_cue, details):
        return Classification(Disposition.KNOWN_NON_FINDING, "it is marked as no vulnerability")
    found = _by_status(details)
    if any(map(status_in, statuses)):
        return found
    if is_row and not defences and _is_in_a_register(details):
        found = Classification(Disposition.VALID, "it is rated as a threat, and not excluded")
    own = (text for name, text in details.items() if detail_of(name) not in (Detail.RESIDUAL, Detail.ADVICE))
    is_doubted = any(cue.closes and cue.is_verdict for text in own for cue in cues_in(text))
    return DOUBTED if is_doubted and not found.closes else found


def _is_in_a_register(details: Mapping[str, str]) -> bool:
    is_rated = any(contains_phrase(cell, f"{_RATING} $") for cell in details.values())
    return is_rated and all(answer_in(cell) is None for cell in details.values())


def _by_status(details: Mapping[str, str]) -> Classification:
    """Its status counts before its mitigation."""
    statuses = values(details, Detail.STATUS)
    status = next(filter(None, map(status_in, statuses)), None)
    if status is not ThreatStatus.DEFENDED and Hint.PLAN in hints_in(" ".join(statuses)):
        return _BY_STATUS[ThreatStatus.OPEN]
    if status:
        return _BY_STATUS[status]
    defence = " ".join(values(details, Detail.DEFENCE))
    if not any(map(str.isalpha, defence)):
        return _BY_STATUS[ThreatStatus.OPEN]
    opening = sentences(defence)[0]
    if contains_phrase(opening, "^ none|future, ^ n a") or Hint.PLAN in hints_in(opening):
        return _BY_STATUS[ThreatStatus.OPEN]
    if contains_phrase(opening, "^ out of scope|model, ^ not applicable"):
        return _BY_STATUS[ThreatStatus.EXCLUDED]
    if contains_phrase(
        opening, "^ =accepted, ^ risk =accepted, ^ not =mitigated|addressed|defended|prevented"
    ):
        return _BY_STATUS[ThreatStatus.ACCEPTED]
    is_denied = any(cue.closes and cue is not Cue.TRUSTED for cue in cues_in(opening))
    if is_denied or not hints_in(" ".join(sentences(defence)[:2])).isdisjoint((Hint.LACK, Hint.DUTY)):
        return _LEFT_TO_OTHERS
    if is_advice(opening):
        return _ADVICE
    return Classification(Disposition.VALID, "it is a threat with a mitigation")


def _under_exclusions(entry: Entry, cue: Cue, why: str) -> Classification:
    if says_it_is_in_scope(entry) or (cue is Cue.TRUSTED and first_cue(opening_of(entry)) is Cue.UNTRUSTED):
        return Classification.both_ways("it stands among exclusions, and says that it counts")
    label = label_of(entry.first)
    ratings = entry.first.cells[1:] or (entry.text.removeprefix(label),)
    if contains_phrase(f"{label} {why}", "residual") and all(
        contains_phrase(one, _RATING) for one in ratings
    ):
        return Classification(None, "it only rates a risk")
    is_excluded = any(own.closes for own in cues_in(entry.text))
    if entry.threat and cue is Cue.NOT_PROVIDED and not is_excluded and not _is_given_up(entry.threat):
        return Classification.both_ways("it is what remains of a threat, and is not said to be accepted")
    is_remark = entry.is_paragraph and entry.part.has_list and not (entry.first.lead or label)
    if is_remark and not is_excluded:
        return Classification(None, "it is a remark beside a list")
    return Classification(BY_CUE[cue], why)


def _is_given_up(threat: Entry) -> bool:
    found = _by_status(details_of(threat))
    return found.closes or found is _LEFT_TO_OTHERS


def _under_assumptions(entry: Entry, above: Above, outline: Outline) -> Classification:
    own = by_own_words(entry, outline)
    lead_in = entry.introduction.text if entry.introduction else entry.caption
    has_other_lead_in = lead_in and not contains_phrase(lead_in, "assum*")
    if own.closes or own.unsure or outline.is_sorted or entry.is_paragraph or has_other_lead_in:
        return own
    opening = opening_of(entry)
    hints = hints_in(opening)
    relies = hints & {Hint.RELIANCE, Hint.DUTY, Hint.ASSUMPTION} or (
        Hint.HARM in hints and has_negation(opening)
    )
    if not relies or contains_phrase(opening, _ASSUMES_THE_WORST):
        return Classification.both_ways("it stands among assumptions, and names nothing that is relied on")
    return Classification(Disposition.TRUSTED_INPUT, above.why)


def _under_promises(entry: Entry, above: Above, outline: Outline) -> Classification:
    """Its own opening outweighs the words above it. A title with no verdict gives way to any doubt."""
    own = by_own_words(entry, outline)
    is_listing = isinstance(above.side, ListKind)
    hints = hints_in(entry.text)
    if is_listing and own.closes:
        return own if Hint.DISCLAIMER in hints_in(opening_of(entry)) else DOUBTED
    if is_listing and entry.is_paragraph and not entry.first.lead:
        return own
    if above.side is ListKind.THREATS and Hint.HARM not in hints | hints_in(entry.part.title):
        return own
    if above.asks and above.side is Cue.VULNERABILITY and (entry.is_paragraph or Hint.HARM not in hints):
        return own
    against = [cue for cue in cues_in(entry.text if is_listing else opening_of(entry)) if cue.closes]
    if against and (is_listing or against != [Cue.CONDITION]):
        is_plain = entry.is_paragraph or any(cue.is_verdict for cue in against)
        return own if own.closes and is_plain else DOUBTED
    if is_listing and any(map(is_advice, entry.sentences)):
        return _ADVICE
    if is_listing and not hints.isdisjoint((Hint.LACK, Hint.DUTY, Hint.PLAN)):
        return DOUBTED
    if entry.part.role is Role.SCOPE and above.side is Cue.IN_SCOPE and Hint.HARM not in hints:
        return _ONLY_NAMES
    return Classification(Disposition.VALID, above.why)


def by_own_words(entry: Entry, outline: Outline, *, verdicts_only: bool = False) -> Classification:
    """A verdict counts in most of an entry, and a description only in its opening."""
    said = [without_premise(one) for one in sentences(re.sub(_BRACKETS, "", entry.text)) if _asserts(one)]
    said = said if len(said) <= _FEW_SENTENCES else [*said[:2], said[-1]]
    is_on_security = entry.part in outline.core or (not outline.core and Hint.HARM in hints_in(entry.text))
    opening = said[:2] if is_on_security and not (verdicts_only or outline.is_sorted) else []
    opening = [one for one in opening if not is_advice(one)]
    cues = [
        (cue, one)
        for one in said
        for cue in cues_in(one)
        if cue.is_verdict or (one in opening and cue in BY_CUE)
    ]
    kinds = {cue for cue, _ in cues}
    if closing := next((cue for cue in BY_CUE if cue in kinds and cue.closes), None):
        # An exception leaves an exclusion one: "... is out of scope. It counts only if ...".
        also_counts = cues[0][0].backs or any(cue.backs and not is_conditional(one) for cue, one in cues)
        is_boundary = kinds == {Cue.TRUSTED} and (
            contains_phrase(entry.text[:80], "untrusted")
            or Cue.UNTRUSTED in cues_in(entry.text)
            or hints_in(entry.text) & _OBLIGATIONS == {Hint.PROMISE}
        )
        before = " ".join(said[: said.index(cues[0][1])])
        follows_a_promise = hints_in(before) & _OBLIGATIONS == {Hint.PROMISE}
        is_open = Hint.PLAN in hints_in(entry.text) and not any(cue.is_verdict for cue in kinds)
        if also_counts or is_boundary or is_open or follows_a_promise or _has_later_exclusion(entry):
            return Classification.both_ways("its words point both ways")
        return Classification(BY_CUE[closing], _WORDS[closing])
    is_on_process = hints_in(entry.text) & {Hint.HARM, Hint.PROCESS} == {Hint.PROCESS}
    if Cue.VULNERABILITY in kinds and not is_on_process and not entry.text.startswith("This is"):
        return Classification(Disposition.VALID, "it says that this is a vulnerability")
    hints = hints_in(" ".join(opening))
    if Hint.ASSUMPTION in hints and Hint.HARM not in hints and not kinds:
        return Classification(Disposition.TRUSTED_INPUT, "it states an assumption")
    if hints >= {Hint.LACK, Hint.DUTY} and not kinds:
        return Classification(Disposition.PROPERTY_DISCLAIMED, "it leaves a missing protection to others")
    is_promise = Hint.PROMISE in hints and entry.part in outline.core and hints.isdisjoint(_NO_PROMISE)
    if is_promise or Cue.PROVIDED in kinds:
        return Classification(Disposition.VALID, "it is worded as a promise")
    return Classification()


def _has_later_exclusion(entry: Entry) -> bool:
    """`The parser and its callers. Out of scope: the demos.` is two statements, and only one excludes."""
    first, *rest = entry.sentences
    labels = (label for label, colon, _ in (one.partition(": ") for one in rest) if colon)
    is_labelled = any(
        len(label.split()) <= _LONGEST_LABEL and first_cue(label) is Cue.EXCLUDED for label in labels
    )
    return is_labelled and not any(cue.closes for cue in cues_in(first))


def _asserts(sentence: str) -> bool:
    """A question does not, nor does a sentence that is about what follows it."""
    points_down = ": " not in sentence and contains_phrase(sentence, "the =following, =below")
    return not (points_down or sentence.endswith("?"))
