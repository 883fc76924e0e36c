"""Finding the one disposition in what a program printed. In doubt there is none, so no close is lost."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from tmbot.base.text import fold, shorten
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.text.words import ends_in_denial
from tmbot.triage.reading import Reading

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_ANSWER_WORDS = ("disposition", "verdict", "answer", "result")  # the likeliest to hold the answer first
_LEAD_IN = re.compile(rf"^(?:final|predicted)?({'|'.join(_ANSWER_WORDS)})")
_WAITING = re.compile(r"\((?:escalated|provisional)\)", re.IGNORECASE)
_STATUS = re.compile(r"(?:closed|escalated|provisional)$")
_NOT_CHOSEN = re.compile(r"~~[^~\n]{1,80}~~|\[ \][^\n\[]{1,80}")  # struck out, or an unticked box
_DENIAL_AFTER = re.compile(r"[*_`\"]{0,3}\?|\W{1,6}(?:no|false)\b(?! \w)", re.IGNORECASE)
_DENIAL_REACH = 30  # characters before a label
_LABEL_END = r"(?![^\W_]|[-_][^\W_])"  # `VALID-ISH` and `VALIDATED` are not `VALID`
_CLOSE_OF_NO_KIND = r"OUT-OF-MODEL|BY-DESIGN"
_COMPLAINT = re.compile(r"(?:\S{1,80}: )?(?:usage|error|fatal):", re.IGNORECASE)
_LIKE_A_LABEL = re.compile(r"\W*([A-Z][A-Z-]+[A-Z](?:: [\w-]+)?)\W*")

Labels = Mapping[str, str]  # by their folded text


def read_output(output: str, model: ThreatModel) -> Reading:
    output = _COLOUR.sub("", output).strip()
    if not output:
        return Reading(failure="the command printed nothing")
    labels = {fold(label.text): label.text for label in model.labels if fold(label.text)}
    labels |= {fold(disposition): disposition.value for disposition in Disposition}
    found = _answers(_NOT_CHOSEN.sub("", _without_json(output)).strip().splitlines(), labels)
    last_line = shorten(output.splitlines()[-1], 80)
    if len(found) > 1:
        failure = f"the command printed several dispositions: {', '.join(sorted(found))}"
        return Reading(failure=failure, unknown_answer=last_line)
    if found.isdisjoint(labels.values()):
        failure = f"the command printed no disposition; its last line is: {last_line}"
        return Reading(failure=failure, unknown_answer=last_line)
    notes = ("The command gave a status. With no claim to check it against, a close counts as closed.",)
    return Reading(bare_label=found.pop(), notes=notes if _WAITING.search(output) else ())


def _without_json(output: str) -> str:
    """A JSON object gives way to the field that holds its answer."""
    start, end = output.find("{"), output.rfind("}") + 1
    try:
        fields = json.loads(output[start:end])
    except (ValueError, RecursionError):
        return output
    answers = {
        named[1]: value
        for key, value in (fields.items() if isinstance(fields, dict) else ())
        if isinstance(value, str) and (named := _LEAD_IN.fullmatch(fold(key)))
    }
    answer = next((answers[word] for word in _ANSWER_WORDS if word in answers), None)
    return output if answer is None else f"{output[:start]}\n{answer}\n{output[end:]}"


def _answers(lines: Sequence[str], labels: Labels) -> set[str]:
    """A label alone on a line overrules the prose before it, and one after `Disposition:` all prose."""
    alone = {number: label for number, line in enumerate(lines) if (label := _alone(line, labels))}
    if not alone and any(map(_COMPLAINT.match, lines)):  # it may list labels, and chooses none
        return set()
    if not alone:
        return {*_named("\n".join(lines), labels), *_unknown_last_word(lines, labels)}
    last = max(alone)
    afterthoughts = () if _LEAD_IN.match(fold(lines[last])) else lines[last + 1 :]
    return {*alone.values(), *_named("\n".join(afterthoughts), labels)}


def _alone(line: str, labels: Labels) -> str | None:
    if line.rstrip("*_` ").endswith(("?", ":")):  # a question or a heading
        return None
    folded = fold(line)
    return labels.get(folded) or labels.get(_STATUS.sub("", _LEAD_IN.sub("", folded)))


def _named(prose: str, labels: Labels) -> Iterator[str]:
    longest_first = sorted(labels.values(), key=len, reverse=True)
    spellings = "|".join((*map(_spellings, longest_first), _CLOSE_OF_NO_KIND))
    for match in re.finditer(rf"(?<![^\W_])(?:{spellings}){_LABEL_END}", prose):
        before = prose[max(0, match.start() - _DENIAL_REACH) : match.start()]
        if not (ends_in_denial(before) or _DENIAL_AFTER.match(prose, match.end())):
            yield labels.get(fold(match[0]), match[0])


def _unknown_last_word(lines: Sequence[str], labels: Labels) -> Iterator[str]:
    """A program that ends on `WONTFIX` has not answered with a label that it mentioned on the way."""
    if lines and (match := _LIKE_A_LABEL.fullmatch(lines[-1])) and fold(match[1]) not in labels:
        yield match[1]


def _spellings(label: str) -> str:
    """A short label keeps the case of its first word, since `valid` is also just a word."""
    first, *others = re.findall(r"[^\W_]+", label)
    its_own = re.escape("".join(sorted({mark for mark in label if not mark.isalnum()})))
    gap = rf"[_:*` \-\u2010-\u2015{its_own}]{{1,6}}"
    return gap.join([f"(?i:{first})" if len(others) > 1 else first, *(f"(?i:{word})" for word in others)])
