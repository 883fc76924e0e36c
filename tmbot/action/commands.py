"""The mode `command`: what those with write permission can ask for in a comment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tmbot.action.check import check_subject, job_options
from tmbot.action.context import Context
from tmbot.action.instruction import ACCEPT, PREFIX, Instruction, find_instruction
from tmbot.action.patches import CANNOT_BE_COPIED, patch_block, proposals_text
from tmbot.action.publishing import try_to
from tmbot.action.subject import Subject
from tmbot.action.trees import Trees, trees_of
from tmbot.base.errors import ExitCode, InputError, StageError, TmbotError, suggestion
from tmbot.base.records import Record
from tmbot.base.text import counted, shorten
from tmbot.config import read_config, read_main_model, select_models
from tmbot.fixing import find_fixes
from tmbot.github.comments import BODY_BYTES, Conversation
from tmbot.github.pulls import can_write
from tmbot.history.dataset import Dataset
from tmbot.inbox.arrivals import from_record
from tmbot.inbox.triaging import history_of, triage
from tmbot.inbox.view import triage_markdown
from tmbot.job import Need
from tmbot.job.datasets import Datasets
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.render.rules import explanation_markdown
from tmbot.rules.registry import all_rules
from tmbot.views.escape import cut_to_bytes, markdown

_LONGEST_ECHO = 60


@dataclass(frozen=True)
class _Request:
    context: Context
    conversation: Conversation
    comment_id: int
    issue: Record
    argument: str

    def answer(self, text: str) -> ExitCode:
        self.conversation.answer(self.comment_id, cut_to_bytes(self.context.runner.redact(text), BODY_BYTES))
        return ExitCode.PASSED

    def subject(self) -> Subject:
        """The pull request as it is now, or for an issue the default branch."""
        if self.conversation.is_pull_request:
            return Subject.of_pull(self.context.pulls.get(self.conversation.number))
        return Subject(self.context.event.commit)


@dataclass(frozen=True)
class _Command:
    run: Callable[[_Request], ExitCode]
    summary: str
    argument: str = ""


def run_comment_command(context: Context) -> ExitCode:
    event = context.event
    if event.name != "issue_comment":
        problem = f"the mode `command` reads a comment, and the event `{event.name}` has none"
        raise InputError(problem, remedy="Run it on `issue_comment`.")
    comment, issue = event.payload.record("comment"), event.payload.record("issue")
    instruction = find_instruction(str(comment.fields.get("body") or ""))
    if instruction is None:
        return _ignore(context, "it holds no command")
    if reason := _why_not(context, comment.record("user")):
        return _ignore(context, reason)
    conversation = Conversation(
        context.github, event.repository, issue.integer("number"), "pull_request" in issue
    )
    request = _Request(context, conversation, comment.integer("id"), issue, instruction.argument)
    try_to(context, "react", lambda: conversation.react(request.comment_id, "eyes"))
    try:
        return _command_for(instruction).run(request)
    except InputError as error:  # the answer is all that a mistyped command calls for
        return request.answer(markdown(str(error)))
    except TmbotError as error:
        text = markdown(f"tmbot could not do that: {error}")
        try_to(context, "answer", lambda: request.answer(text))
        raise


def _why_not(context: Context, author: Record) -> str:
    if context.event.action != "created":
        return "it is not new"
    if author.text("type", "") == "Bot":
        return "a bot wrote it"
    if not can_write(context.github, context.event.repository, author.text("login", "")):
        return "its author has no write permission"
    return ""


def _ignore(context: Context, reason: str) -> ExitCode:
    context.runner.log(f"The comment is ignored, because {reason}.")
    return ExitCode.PASSED


def _command_for(instruction: Instruction) -> _Command:
    if instruction.name not in _COMMANDS:
        remedy = suggestion(instruction.name, _COMMANDS) or f"`{PREFIX} help` lists them."
        raise InputError(f"There is no command {shorten(instruction.name, _LONGEST_ECHO)}", remedy=remedy)
    return _COMMANDS[instruction.name]


def _recheck(request: _Request) -> ExitCode:
    if not request.conversation.is_pull_request:
        raise InputError("Only a pull request can be checked again", remedy=f"Here, try `{PREFIX} triage`.")
    return check_subject(request.context, request.subject())


def _accept(request: _Request) -> ExitCode:
    """The check finds this comment for itself, as every later one on the same head will."""
    if not request.conversation.is_pull_request:
        raise InputError("Only a pull request can be accepted", remedy=f"Here, try `{PREFIX} triage`.")
    return check_subject(request.context, request.subject())


def _triage(request: _Request) -> ExitCode:
    if request.conversation.is_pull_request:
        raise InputError("Only an issue can be triaged", remedy=f"Here, try `{PREFIX} recheck`.")
    event = request.context.event
    if event.is_public:  # to show some routings would give the others away, so no reader is even asked
        home = event.url_of(event.repository)
        return request.answer(
            "The answer is withheld, as every answer is in a public repository. A maintainer can see it by "
            f"running `tmbot triage {home}/issues/{request.conversation.number}` in a clone.\n\n"
            "If this may be a security problem, please add no details here, and use the private channel "
            f"in the [security policy]({home}/security/policy)."
        )
    # A cached answer would quote a report that is not public.
    context = replace(request.context, inputs=replace(request.context.inputs, llm_cache=""))
    target = trees_of(context, request.subject()).target
    model = read_main_model(target.tree, target.file)
    inbox = from_record({name: request.issue.text(name, "") for name in ("title", "body")}, "this issue")
    [new] = inbox.reports
    [reading] = context.reader.read(model, [new.report])
    result = triage(target, model, inbox, [(new, reading)], context.reader.name, history_of(target))
    if failure := result.reports[0].routing.failure:
        raise StageError(f"the reader gave no usable answer: {failure}", remedy="`tmbot triage` shows more.")
    return request.answer(triage_markdown(result))


def _explain(request: _Request) -> ExitCode:
    rules = {rule_id.lower(): rule for rule_id, rule in all_rules().items()}
    if not request.argument:
        raise InputError("Name the rule", remedy="Its id stands beside each finding.")
    if rule := rules.get(request.argument.lower().rstrip(".,:")):
        return request.answer(explanation_markdown(rule))
    remedy = suggestion(request.argument, all_rules()) or "Its id stands beside each finding."
    raise InputError(f"There is no rule {shorten(request.argument, _LONGEST_ECHO)}", remedy=remedy)


def _fix(request: _Request) -> ExitCode:
    trees = trees_of(request.context, request.subject())
    tree = trees.target.tree
    fixes, parts = find_fixes(tree, trees.target.file), []
    if fixes.after:
        findings = counted(len(fixes.mended), "finding")
        parts.append(
            f"This patch mends {findings} at {trees.commit[:12]}. Give it to `git apply`.\n\n{block}"
            if (block := patch_block(tree, fixes.after, BODY_BYTES))
            else f"`tmbot check --fix` mends {findings}. Its patch cannot be copied from a comment: "
            f"{CANNOT_BE_COPIED}."
        )
    for model, dataset in _histories(request, trees):
        parts.append(proposals_text(tree, model, dataset, BODY_BYTES - len("".join(parts).encode())))
    if not (parts := list(filter(None, parts))):
        return request.answer("No finding has a fix that is safe to apply unread, and nothing is proposed.")
    if len(parts) > 1:
        parts.append(
            f"Each patch stands alone. If one no longer applies after another, say `{PREFIX} fix` again."
        )
    return request.answer("\n\n".join(parts) + "\n")


def _histories(request: _Request, trees: Trees) -> Iterator[tuple[ThreatModel, Dataset]]:
    """On an issue they are refreshed, as those behind the tracking issue are."""
    if request.context.inputs.history is Need.OFF:
        return
    tree, is_issue = trees.target.tree, not request.conversation.is_pull_request
    trusted = trees.trusted or trees.base or tree
    options = job_options(request.context, trees)._replace(refresh=is_issue)
    datasets = Datasets(trusted, read_config(trusted), options)
    for selected in select_models(tree, read_config(tree), trees.target.file):
        if isinstance(dataset := datasets.of(selected.entry), Dataset):
            yield read_model(tree, selected.entry.path), dataset


def _help(request: _Request) -> ExitCode:
    rows = (
        f"| `{' '.join(filter(None, (PREFIX, name, command.argument)))}` | {command.summary} |"
        for name, command in _COMMANDS.items()
    )
    return request.answer("\n".join(["| Command | Does |", "| --- | --- |", *rows]))


_COMMANDS = {
    "recheck": _Command(_recheck, "Checks this pull request again."),
    ACCEPT: _Command(_accept, "Accepts this pull request's present head, as the label does."),
    "triage": _Command(
        _triage, "Routes this issue by the threat model, and drafts a reply. It closes nothing."
    ),
    "explain": _Command(_explain, "Says what a rule means and how to satisfy it.", "RULE"),
    "fix": _Command(_fix, "Gives patches: the safe fixes, and the properties that past advisories call for."),
    "help": _Command(_help, "Shows this table."),
}
