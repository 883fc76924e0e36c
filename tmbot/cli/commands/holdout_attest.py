"""`tmbot holdout attest`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode
from tmbot.cli.output import add_format, print_page
from tmbot.github.client import GitHub
from tmbot.holdout.attest import AttestRequest, attest
from tmbot.holdout.steps_view import attested_page


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the labels or the predictions")
    add(
        "--labels",
        type=Path,
        metavar="FILE",
        help="the labels that the predictions are for; ContextSec's need it",
    )
    add("--bundle", type=Path, metavar="FILE", help="where to write the bundle (default: FILE.sigstore.json)")
    add("--store", action="store_true", help="also store the bundle with GitHub, using GITHUB_TOKEN")
    add(
        "--allow-private-repository",
        action="store_true",
        help="sign although the public log will show a private repository's name, workflow, ref and commit",
    )
    add(
        "--trust-config",
        type=Path,
        metavar="FILE",
        help="another Sigstore instance (default: the public one)",
    )
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    request = AttestRequest(
        arguments.file,
        labels=arguments.labels,
        bundle=arguments.bundle,
        allow_private=arguments.allow_private_repository,
        trust_config=arguments.trust_config,
    )
    result = attest(request, os.environ, GitHub.from_environment(os.environ) if arguments.store else None)
    print_page(arguments.format, attested_page(result), result.as_json())
    return ExitCode.PASSED
