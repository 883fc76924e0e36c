"""What the holdout commands share in putting out their results."""

from collections.abc import Mapping
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.cli.output import print_result
from tmbot.views.page import Page, as_markdown, as_text


def print_page(form: str, page: Page, json: Mapping[str, object]) -> None:
    print_result(form, json=json, text=as_text(page), markdown=as_markdown(page))


def refuse_overwriting(out: Path, *sources: Path) -> None:
    if out.resolve() in map(Path.resolve, sources):
        raise InputError("this would overwrite the input", place=str(out), remedy="Write somewhere else.")
