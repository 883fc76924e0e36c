"""What a change asks of a maintainer, and what stands in the way of merging it."""

from typing import NamedTuple


class Review(NamedTuple):
    is_required: bool = False  # by the settings
    renewal: str = ""  # the command that renews the rulings on the claims that it edits
    breakages: tuple[str, ...] = ()  # what no run could read once the change is merged
    merged_into: str = ""  # the tip of the base, if the change fares worse there than where it branched off
    unmerged_because: str = ""  # why it could not be tried there
