"""How a maintainer accepts a change: with a label or a comment, under the same rules.

GitHub does not record which commit either was about. The `labeled` event does, and for every other run
tmbot's own comment records since when it has been about the present head.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

from tmbot.action.context import Context
from tmbot.action.instruction import ACCEPT, PREFIX, find_instruction
from tmbot.base.text import capitalized
from tmbot.github.comments import Conversation, IssueComment, StickyComment
from tmbot.github.pulls import PullRequest, can_write


@dataclass(frozen=True)
class Acceptance:
    note: str = ""  # who accepted the change, or why that does not count
    time: int | None = None  # when they did, if it counts
    hint: str = ""  # how to accept it, if nobody has tried

    @property
    def is_given(self) -> bool:
        return self.time is not None


@dataclass(frozen=True)
class _Consent:
    login: str
    time: int
    name: str  # "the label `x`"
    verb: str  # what its author did: "set"
    again: str  # how to give it anew
    names_head: bool = False  # the event that this run answers says which commit it is about


def sticky_comment(context: Context, number: int) -> StickyComment:
    return StickyComment(_conversation(context, number), context.inputs.name)


def acceptance_of(context: Context, pull: PullRequest, head: str | None) -> Acceptance:
    """`head` is the commit that was checked, or None in a merge queue, which holds the present one."""
    hint = (
        f"To accept this change, someone with write permission can add the label "
        f"`{context.inputs.accept_label}`, or comment `{PREFIX} {ACCEPT}`."
    )
    if head not in (None, pull.head):
        return Acceptance(hint=hint)
    may_write = cache(partial(can_write, context.github, context.event.repository))
    comments = cache(_conversation(context, pull.number).comments)

    def is_about_head(consent: _Consent) -> bool:
        stamp = sticky_comment(context, pull.number).stamp(comments())
        return stamp is not None and stamp.head == pull.head and stamp.since <= consent.time

    refusals = []
    for consent in chain(_label(context, pull), _comments(comments)):
        if not (consent.names_head or is_about_head(consent)):
            refusals.append(
                f"{consent.name} does not count: it came before this commit was checked. "
                f"{consent.again} to accept this one."
            )
        elif not may_write(consent.login):
            refusals.append(
                f"{consent.name} does not count: whoever {consent.verb} it has no write permission."
            )
        else:
            note = f"`{consent.login}` {consent.verb} {consent.name}, which holds for {pull.head[:12]} alone."
            return Acceptance(note, consent.time)
    return Acceptance(capitalized(refusals[0])) if refusals else Acceptance(hint=hint)


def _label(context: Context, pull: PullRequest) -> Iterator[_Consent]:
    label, event = context.inputs.accept_label, context.event
    if label.lower() not in pull.labels or not (
        labelling := context.pulls.last_labelling(pull.number, label)
    ):
        return
    names_head = (
        event.action == "labeled"
        and "pull_request" in event.payload
        and (
            event.payload.record("label").text("name").lower(),
            event.payload.record("pull_request").record("head").text("sha"),
        )
        == (label.lower(), pull.head)
    )
    again = "Remove it and add it again"
    yield _Consent(labelling.login, labelling.time, f"the label `{label}`", "set", again, names_head)


def _comments(fetch: Callable[[], Sequence[IssueComment]]) -> Iterator[_Consent]:
    """Newest first. Others can edit a comment, so one that has been edited is nobody's word."""
    for comment in reversed(fetch()):
        is_own_word = comment.created_at == comment.updated_at and comment.user.type != "Bot"
        instruction = is_own_word and find_instruction(comment.body)
        if instruction and instruction.name == ACCEPT:
            yield _Consent(
                comment.user.login, comment.created_at, f"`{PREFIX} {ACCEPT}`", "wrote", "Write it again"
            )


def _conversation(context: Context, number: int) -> Conversation:
    return Conversation(context.github, context.event.repository, number)
