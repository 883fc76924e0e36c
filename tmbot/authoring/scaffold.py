"""The files that set a repository up."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tmbot.authoring.survey.documents import text_of
from tmbot.base.bundled import WORKFLOWS
from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_text
from tmbot.base.tree import RESULTS_FOLDER, Tree

PLACEHOLDER = f"OWNER/tmbot@{'0' * 40}"
USUAL_WORKFLOWS = ("pull-request", "forks")
SKILL_PATHS = (".claude/skills/tmbot/SKILL.md", ".agents/skills/tmbot/SKILL.md")  # no one folder serves all
IGNORE_FILE = ".gitignore"

_ACTION_REF = r"[\w.-]+/[\w./-]+@[0-9a-f]{40}"
_WORKFLOW_FOLDER = ".github/workflows"
_KEEPS_ITS_NAME = "attest"  # a signature names the workflow's file
_NO_CONTAINER = "no-container"  # the workflow that holds the steps which stand in for the action
_ACTION_STEP = (
    rf"(?m)^      - (?P<id>id: \w+\n +)?uses: {PLACEHOLDER}.*\n(?: +with:\n(?P<inputs>(?: {{10}}.*\n)+))?"
)
_SETTINGS = """\
# tmbot's settings. On a pull request they are read from the base branch.
version: 1
{models}
# The mildest finding that fails a check: error, warning or never.
fail-on: error

# An edit of the model that is not proven harmless fails a pull request until a maintainer accepts it.
# With `advisory`, the check is neutral instead.
review: required

# Change a rule's severity, or turn it off. `tmbot explain` lists the rules.
# rules:
#   G4.length: off
"""


@dataclass(frozen=True)
class Setup:
    """What `tmbot init` did."""

    model: str  # its path, or nothing
    drafted: bool
    written: tuple[str, ...]
    kept: tuple[str, ...]  # they were there already
    unpinned: tuple[str, ...]  # workflows that still hold the placeholder
    has_files: bool  # to draft from
    workflows: tuple[str, ...]  # the names that were chosen
    has_history: bool
    container: bool  # whether the workflows use the action itself


def workflow_names() -> list[str]:
    return sorted(file.stem for file in WORKFLOWS.glob("*.yml") if file.stem != _NO_CONTAINER)


def bars_other_actions(tree: Tree) -> bool:
    """The Apache Software Foundation allows only its own and GitHub's. Its repositories have this file."""
    return tree.is_file(".asf.yaml")


def workflow_files(names: Sequence[str], action_ref: str = "", *, container: bool = True) -> dict[str, str]:
    """By their paths in the repository."""
    if action_ref and not re.fullmatch(_ACTION_REF, action_ref):
        remedy = "Write it as OWNER/NAME@SHA, with all 40 digits of the commit: a tag can be moved."
        raise InputError(f"`{action_ref}` does not pin an action", remedy=remedy)
    if not container and action_ref.count("/") > 1:
        remedy = "Keep tmbot at the top of a repository, and write it as OWNER/NAME@SHA."
        raise InputError(f"`{action_ref}` names a folder, which only an action can be", remedy=remedy)
    known, files = workflow_names(), {}
    for name in names:
        if name == _NO_CONTAINER:
            raise InputError(f"`{name}` is a way to write any workflow", remedy=f"Use `--{name}`.")
        if name not in known:
            remedy = suggestion(name, known) or f"The workflows are: {', '.join(known)}."
            raise InputError(f"there is no workflow `{name}`", remedy=remedy)
        text = read_text(WORKFLOWS / f"{name}.yml")
        text = text if container else _without_container(text)
        stem = name if name == _KEEPS_ITS_NAME else f"tmbot-{name}"
        path = f"{_WORKFLOW_FOLDER}/{stem}.yml"
        files[path] = re.sub(f"{PLACEHOLDER}(?: #.*)?", action_ref, text) if action_ref else text
    if "forks" in names and "pull-request" not in names:
        raise InputError("the workflow `forks` only follows `pull-request`", remedy="Choose both.")
    return files


def _without_container(workflow: str) -> str:
    """As text, so that the comments stay."""
    template = read_text(WORKFLOWS / f"{_NO_CONTAINER}.yml")
    parts = re.search(
        r"(?s)(      - name: Install.*?      - )id: \w+\n +(.*?)( +shell: .*?)      - ", template
    )
    assert parts
    install, variables, run = parts.groups()

    def steps(step: re.Match[str]) -> str:
        inputs = re.sub(
            r"(?m)^( +)([\w-]+):", lambda key: f"{key[1]}INPUT_{key[2].upper()}:", step["inputs"] or ""
        )
        return f"{install}{step['id'] or ''}{variables}{inputs}{run}"

    return re.sub(_ACTION_STEP, steps, workflow)


def ignoring_results(tree: Tree) -> bytes | None:
    """The `.gitignore` with the results' folder added, or None if it names that already."""
    content = tree.read(IGNORE_FILE) if tree.is_file(IGNORE_FILE) else b""
    if RESULTS_FOLDER.encode() in (line.strip(b" !/") for line in content.splitlines()):
        return None
    end = b"\r\n" if b"\r\n" in content else b"\n"
    return (
        content
        + (end if content and not content.endswith(b"\n") else b"")
        + f"{RESULTS_FOLDER}/".encode()
        + end
    )


def at_existing_paths(workflows: Mapping[str, str], tree: Tree) -> dict[str, str]:
    """A workflow that was copied by hand under another file name is not written again, or both would run."""
    texts = {path: text_of(tree, path) for path in tree.files_under(_WORKFLOW_FOLDER)}
    copies = {
        _title(text): path
        for path, text in texts.items()
        if path.endswith((".yml", ".yaml")) and "/tmbot@" in text
    }
    return {
        path if path in texts else copies.get(_title(text), path): text for path, text in workflows.items()
    }


def _title(workflow: str) -> str:
    return next((line.strip() for line in workflow.splitlines() if line.startswith("name:")), "")


def skill_files() -> dict[str, str]:
    """What tells an agent how to use `tmbot mcp`."""
    return dict.fromkeys(SKILL_PATHS, read_text(Path(__file__).with_name("skill.txt")))


def settings_text(model: str) -> str:
    """Naming the model keeps a document that is added later from being taken for it."""
    return _SETTINGS.format(
        models=f"\nmodels:\n  - {json.dumps(model, ensure_ascii=False)}\n" if model else ""
    )
