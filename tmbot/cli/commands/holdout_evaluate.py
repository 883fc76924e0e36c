"""`tmbot holdout evaluate`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode
from tmbot.base.files import write_into
from tmbot.cli.output import add_format, print_page
from tmbot.cli.values import refuse_overwriting
from tmbot.github.client import GitHub
from tmbot.holdout.artifact import FileRole
from tmbot.holdout.evaluate import EvaluateRequest, SignedFile, evaluate
from tmbot.holdout.result_view import evaluation_page, report_files
from tmbot.holdout.signers import GITHUB_ISSUER


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    for role in FileRole:
        add(role.value, type=Path, metavar=role.upper(), help=f"the {role}: tmbot's or ContextSec's")
        add(f"--{role}-attestation-repo", metavar="OWNER/NAME", help=f"the repository that signed the {role}")
        add(f"--{role}-signer-workflow", metavar="URL", help="the workflow that did, with @REF to pin it")
        add(
            f"--{role}-bundle",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="its bundles (default: fetch them from GitHub); repeatable",
        )
    add(
        "--trusted-root",
        type=Path,
        metavar="FILE",
        help="a Sigstore trust root (default: fetch the public one)",
    )
    add("--oidc-issuer", metavar="URL", help=f"an enterprise's own issuer (default: {GITHUB_ISSUER})")
    add(
        "--allow-unsigned-development",
        action="store_true",
        help="score unsigned files; the result is development-only",
    )
    add("--out", type=Path, metavar="FOLDER", help="also write holdout.json and holdout.md there")
    add_format(parser, "markdown")


def run(arguments: Namespace) -> ExitCode:
    given = vars(arguments)
    files = {
        role: SignedFile(
            given[role],
            repository=given[f"{role}_attestation_repo"],
            workflow=given[f"{role}_signer_workflow"],
            bundles=given[f"{role}_bundle"],
        )
        for role in FileRole
    }
    request = EvaluateRequest(
        files, arguments.trusted_root, arguments.oidc_issuer, arguments.allow_unsigned_development
    )
    result = evaluate(request, GitHub.from_environment(os.environ))
    if arguments.out:
        reports = report_files(result)
        for name in reports:
            refuse_overwriting(arguments.out / name, arguments.labels, arguments.predictions)
        write_into(arguments.out, reports)
    print_page(arguments.format, evaluation_page(result), result.as_json())
    return result.status.exit_code
