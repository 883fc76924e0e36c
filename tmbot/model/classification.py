"""What an entry is read as, and why."""

from collections.abc import Mapping
from typing import NamedTuple

from tmbot.model.cues import Cue
from tmbot.model.vocabulary import Disposition

# The reason says more than the verdict, so it comes first: "is trusted, so that is out of scope".
BY_CUE: Mapping[Cue, Disposition] = {
    Cue.TRUSTED: Disposition.TRUSTED_INPUT,
    Cue.NOT_PROVIDED: Disposition.PROPERTY_DISCLAIMED,
    Cue.EXCLUDED: Disposition.UNSUPPORTED_COMPONENT,
    Cue.NOT_A_VULNERABILITY: Disposition.KNOWN_NON_FINDING,
    Cue.CONDITION: Disposition.KNOWN_NON_FINDING,
    Cue.VULNERABILITY: Disposition.VALID,
    Cue.IN_SCOPE: Disposition.VALID,
    Cue.PROVIDED: Disposition.VALID,
}


class Classification(NamedTuple):
    disposition: Disposition | None = None
    why: str = "neither its place nor its words take a side"
    label: str = ""  # the model's own name for the disposition
    unsure: bool = False
    by_section: bool = False  # its section, or a column of that section, says so

    @classmethod
    def both_ways(cls, why: str) -> "Classification":
        return cls(None, why, unsure=True)

    @property
    def closes(self) -> bool:
        return self.disposition is not None and self.disposition.closes
