""".tmbot/claims.yml: what a maintainer, an LLM or an agent says that a passage is, in place of the guess."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from tmbot.base.certainty import Certainty
from tmbot.base.data import parse_yaml
from tmbot.base.digest import fingerprint
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import TEXT, list_of, one_of
from tmbot.base.text import shorten
from tmbot.base.tree import Tree
from tmbot.model.claim import Claim
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel, Unapplied
from tmbot.model.titles import split_number
from tmbot.model.vocabulary import ClaimKind, Disposition
from tmbot.text.words import tokens

_OPPOSITES = {ClaimKind.PROPERTY, ClaimKind.CLOSING}
_MARKS = frozenset("`*_\"'“”‘’.,;:")


class Correction(Record, closed=True):
    passage = optional(TEXT, about="Words of one passage. An ellipsis stands for words that are left out.")
    heading = optional(TEXT, about="In place of a passage: a heading, for every passage under it.")
    kind = required(one_of(ClaimKind))
    disposition = optional(one_of(Disposition), None, about="For a closing claim, the reason that it gives.")
    certainty = optional(one_of((Certainty.READ, Certainty.CONFIRMED)), Certainty.CONFIRMED)
    under = optional(TEXT, about="The heading that the passage stood under.")
    digest = optional(TEXT, about="Of all the passage's words. Without it, only the named words are watched.")
    by = optional(TEXT, about="The LLM or agent that read it.")
    quote = optional(TEXT, about="The words that its reading rests on.")
    model = optional(TEXT, about="The model that it is about, if not that of the whole file.")

    def refuse_contradictions(self) -> None:
        if bool(words_of(self.passage)) == bool(words_of(self.heading)):
            self.refuse(
                "passage", "an entry names either a `passage` or a `heading`", "Give one, by its words."
            )
        if self.disposition and self.disposition is not disposition_for(self.kind, self.disposition):
            problem = f"`{self.disposition}` is no disposition of a claim whose kind is `{self.kind}`"
            self.refuse("disposition", problem, "Change one of them, or leave the disposition out.")


class CorrectionsFile(Record, closed=True):
    version = FormatVersion(1)
    model = optional(TEXT, about="The model that the entries are about, where a repository has several.")
    claims = optional(list_of(nested(Correction)))

    def about(self, tree: Tree, path: str) -> list[Correction]:
        """A name that is no longer a file says nothing, so that the entries follow a renamed model."""
        named = ((entry, entry.model or self.model or path) for entry in self.claims)
        return [entry for entry, model in named if model == path or not tree.is_file(model)]


def parse_corrections(text: str) -> CorrectionsFile:
    data = parse_yaml(text, CORRECTIONS_PATH)
    file = CorrectionsFile(data if data.value is not None else parse_yaml("{}", CORRECTIONS_PATH))
    for entry in file.claims:
        entry.refuse_contradictions()
    return file


def corrected(model: ThreatModel, tree: Tree) -> ThreatModel:
    """The surer entry wins, and then the one that names a passage over the one that names its heading."""
    entries = parse_corrections(tree.read_text(CORRECTIONS_PATH)).about(tree, model.path)
    index = PassageIndex(model)
    passages, unapplied = {passage.id: passage for passage in model.passages}, []
    for entry in sorted(entries, key=lambda one: (one.certainty is Certainty.CONFIRMED, bool(one.passage))):
        named = index.named_by(entry)
        if cause := index.objection(entry, named):
            unapplied.append(Unapplied(entry.place(), shorten(entry.passage or entry.heading, 60), cause))
        else:
            passages |= {one.id: _as_said(one, entry) for one in named if not _overrules(one, entry)}
    return model._replace(
        passages=tuple(passages.values()),
        claims=tuple(passage for passage in passages.values() if not passage.aside),
        unapplied=tuple(sorted(unapplied)),
    )


class PassageIndex:
    """Finds a model's passages by their words, and by the headings above them."""

    def __init__(self, model: ThreatModel) -> None:
        self._model = model

    def named_by(self, entry: Correction) -> list[Claim]:
        if entry.heading:
            heading = words_of(split_number(entry.heading)[1])
            below = (one for one in self._model.passages if not one.aside)
            return [one for one in below if heading in map(words_of, self._model.headings_above(one))]
        found = self.quoted_by(entry, self._by_digest[entry.digest] if entry.digest else self._model.passages)
        whole = [passage for passage in found if self._words[passage.id] == words_of(entry.passage)]
        return (
            [passage for passage in whole or found if self._is_under(passage, entry.under)] or whole or found
        )

    def quoted_by(self, entry: Correction, passages: Sequence[Claim]) -> list[Claim]:
        pieces = [words_of(piece) for piece in entry.passage.replace("...", "…").split("…")]
        return [passage for passage in passages if _holds_in_order(self._words[passage.id], pieces)]

    def objection(self, entry: Correction, named: Sequence[Claim]) -> str:
        """Why the entry cannot be applied, as a clause."""
        if entry.heading:
            return "" if named else "no heading with passages under it has these words"
        if not named:
            return "its words have changed, or the passage is gone"
        if len({digest_of(passage) for passage in named}) > 1:
            return f"{len(named)} passages have these words"
        in_place = all(self._is_under(passage, entry.under) for passage in named)
        is_elsewhere = not in_place and (entry.under or len(named) > 1)
        if is_elsewhere and any({passage.kind, entry.kind} == _OPPOSITES for passage in named):
            return "the passage stands under another heading, where it seems to say the opposite"
        return ""

    def _is_under(self, passage: Claim, heading: str) -> bool:
        return words_of(heading) == words_of("".join(self._model.headings_above(passage)[-1:]))

    @cached_property
    def _words(self) -> dict[str, str]:
        return {passage.id: words_of(passage.text) for passage in self._model.passages}

    @cached_property
    def _by_digest(self) -> dict[str, list[Claim]]:
        by_digest = defaultdict(list)
        for passage in self._model.passages:
            by_digest[digest_of(passage)].append(passage)
        return by_digest


def disposition_for(kind: ClaimKind, preferred: Disposition | None) -> Disposition | None:
    """A closing claim that gives no reason has the one that yields to every other."""
    if kind is ClaimKind.CLOSING:
        return preferred if preferred and preferred.closes else Disposition.PROPERTY_DISCLAIMED
    return {ClaimKind.PROPERTY: Disposition.VALID, ClaimKind.MISUSE: Disposition.VALID_HARDENING}.get(kind)


def words_of(text: str) -> str:
    """Without case, wrapping and the marks that a person may or may not copy."""
    return " ".join(token for token in tokens(text.lower()) if token not in _MARKS)


def digest_of(passage: Claim) -> str:
    return f"w{fingerprint(words_of(passage.text))[:10]}"  # the letter keeps it text in YAML


def _holds_in_order(words: str, pieces: Sequence[str]) -> bool:
    rest = f" {words} "
    for piece in filter(None, pieces):
        if f" {piece} " not in rest:
            return False
        rest = f" {rest.partition(f' {piece} ')[2]}"
    return True


def _overrules(passage: Claim, entry: Correction) -> bool:
    """Only a person can contradict the section that the authors put a passage in."""
    return passage.certainty is Certainty.STATED and entry.certainty is Certainty.READ


def _as_said(passage: Claim, entry: Correction) -> Claim:
    disposition = disposition_for(entry.kind, entry.disposition or passage.disposition)
    who = (
        f"{entry.by or 'an LLM'} read it so" if entry.certainty is Certainty.READ else "a maintainer says so"
    )
    return passage._replace(
        disposition=disposition,
        label=passage.label if disposition is passage.disposition else "",
        duty=entry.kind is ClaimKind.DUTY,
        certainty=entry.certainty,
        why=f"{who} ({entry.place()})",
        unsure=False,
        aside=passage.aside and entry.kind is ClaimKind.BACKGROUND,
    )
