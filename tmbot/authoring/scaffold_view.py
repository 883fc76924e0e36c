"""What `tmbot init` did, and what is left to do."""

from collections.abc import Iterator

from tmbot.authoring.scaffold import PLACEHOLDER, SKILL_PATHS, USUAL_WORKFLOWS, Setup


def setup_json(setup: Setup) -> dict[str, object]:
    return {
        "schema_version": 1,
        "model": {"path": setup.model} if setup.model else None,
        "drafted": setup.drafted,
        "written": list(setup.written),
        "kept": list(setup.kept),
        "unpinned": list(setup.unpinned),
        "container": setup.container,
        "next_steps": list(_steps(setup)),
    }


def setup_text(setup: Setup) -> str:
    found = f"The threat model is {setup.model}." if setup.model else "There is no threat model yet."
    return "\n".join(
        [
            found,
            *(f"Wrote {path}" for path in setup.written),
            *(f"Kept {path}, which was already there" for path in setup.kept),
            "",
            "What to do next",
            *(f"  {number}. {step}" for number, step in enumerate(_steps(setup), 1)),
        ]
    )


def _steps(setup: Setup) -> Iterator[str]:
    if setup.unpinned:
        chosen = "" if setup.workflows == USUAL_WORKFLOWS else f" --workflows {','.join(setup.workflows)}"
        chosen += "" if setup.container else " --no-container"
        yield (
            f"The workflows cannot run yet: {PLACEHOLDER} is a placeholder. Replace it with the "
            "repository and commit of your copy of tmbot, or run "
            f"`tmbot init --force{chosen} --action-ref OWNER/NAME@SHA`."
        )
    if setup.container and any(path.startswith(".github/workflows/") for path in setup.written):
        yield "If your organization bars third-party actions, run this again with `--force --no-container`."
    if not setup.model:
        when = (
            "Draft a model" if setup.has_files else "There is nothing to draft from yet. Later, draft a model"
        )
        yield f"{when} with `tmbot model draft --short`. Until there is one, the check is neutral."
    elif setup.drafted:
        yield f"Read {setup.model}, and answer its questions, starting with `tmbot model answer Q1`."
    else:
        yield "See how the model stands with `tmbot check`."
    if not setup.has_history:
        yield "Fetch past advisories with `tmbot history fetch`, and replay them with `tmbot run`."
    if setup.model or setup.has_files:
        yield "Confirm what tmbot has guessed, in your browser: `tmbot review`."
    if SKILL_PATHS[0] in setup.written:
        yield "Register the tools: `claude mcp add tmbot -- tmbot mcp`, or the same with codex or copilot."
    if setup.written:
        yield "Commit the new files, and open a pull request."
    if "pull-request" in setup.workflows:
        yield "To block merging, require the commit status `tmbot/result` in a rule for the default branch."
