"""`tmbot eval retrieval`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.commands import CommandTemplate
from tmbot.base.errors import ExitCode, InputError
from tmbot.cli.llm_options import add_timeout
from tmbot.cli.output import add_format, print_result, progress_bar
from tmbot.cli.target import open_location, open_model
from tmbot.config import EVALS_FOLDER, ModelEntry, read_config, select_models
from tmbot.evaluation.retrieval.claims import ClaimRetriever
from tmbot.evaluation.retrieval.external import (
    PLACEHOLDERS,
    CommandRetriever,
    EndpointRetriever,
    RecordedRetriever,
)
from tmbot.evaluation.retrieval.loading import load_local_rows, load_rows
from tmbot.evaluation.retrieval.rows import EvalRow, Retriever, policy_name
from tmbot.evaluation.retrieval.scoring import evaluate
from tmbot.evaluation.retrieval.view import claims_json, claims_text, retrieval_json, retrieval_text

TOKEN_VARIABLE = "TMBOT_RETRIEVER_TOKEN"
_SECONDS = 60


def configure(parser: ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group().add_argument
    text = f"a YAML or JSON Lines file, or a folder of them (default: the model's {EVALS_FOLDER})"
    task("rows", metavar="ROWS", nargs="?", type=Path, help=text)
    text = "score nothing, and list the fingerprints of the model's claims: all, or those that TEXT finds"
    task("--claims", metavar="TEXT", nargs="?", const="", help=text)
    retriever = parser.add_argument_group("retriever").add_mutually_exclusive_group().add_argument
    retriever("--model", metavar="TARGET", default=".", help="rank this model's claims (the default, with .)")
    placeholders = " ".join(f"{{{name}}}" for name in PLACEHOLDERS)
    retriever(
        "--command", help=f"a program that reads a request and prints results; it can take {placeholders}"
    )
    retriever("--endpoint", metavar="URL", help=f"post each request here, with any {TOKEN_VARIABLE}")
    retriever("--results", metavar="FILE", type=Path, help="recorded results, one record for each row")
    text = "score under this version of the policy (default: each row's own)"
    parser.add_argument("--policy", metavar="VERSION", type=policy_name, default="", help=text)
    add_timeout(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if arguments.timeout and not (arguments.command or arguments.endpoint):
        raise InputError("--timeout would be ignored", remedy="It is for --command and --endpoint.")
    retriever = _retriever(arguments)
    if arguments.claims is not None:
        return _list_claims(retriever, arguments)
    rows = load_local_rows(arguments.rows) if arguments.rows else _own_rows(arguments.model)
    with progress_bar() as progress:
        retrieval = evaluate(rows, retriever, policy=arguments.policy, progress=progress)
    if not retrieval.scores:
        stated = ", ".join(sorted({row.policy for row in rows if row.policy})) or "none"
        raise InputError(f"no row is written for {arguments.policy}", remedy=f"They state: {stated}.")
    print_result(arguments.format, json=retrieval_json(retrieval), text=retrieval_text(retrieval))
    return retrieval.outcome.exit_code


def _own_rows(location: str) -> list[EvalRow]:
    """Through the tree, which refuses a link that leaves the repository."""
    with open_location(location) as target:
        config = read_config(target.tree)
        entry = select_models(target.tree, config, target.file)[0].entry if config.models else ModelEntry("")
        if rows := load_rows(target.tree, config, entry):
            return rows
    remedy = "Write them as YAML or JSON Lines, in a folder for each model."
    raise InputError("there are no rows here for this model", place=entry.evals, remedy=remedy)


def _list_claims(retriever: Retriever, arguments: Namespace) -> ExitCode:
    if not isinstance(retriever, ClaimRetriever):
        raise InputError("--claims lists a model's claims", remedy="Name the model with --model.")
    claims = retriever.find(arguments.claims) if arguments.claims else retriever.claims
    print_result(arguments.format, json=claims_json(claims), text=claims_text(claims))
    return ExitCode.PASSED


def _retriever(arguments: Namespace) -> Retriever:
    timeout = arguments.timeout or _SECONDS
    if arguments.results:
        return RecordedRetriever.load(arguments.results)
    if arguments.command is not None:
        return CommandRetriever(CommandTemplate.parse(arguments.command, PLACEHOLDERS), os.environ, timeout)
    if arguments.endpoint is not None:
        return _endpoint(arguments.endpoint, timeout)
    with open_model(arguments.model) as (_, model):
        return ClaimRetriever(model)


def _endpoint(url: str, timeout: float) -> Retriever:
    from tmbot.base.http import JsonClient

    if not url.startswith(("http://", "https://")):
        raise InputError("--endpoint is not a web address", remedy="Start it with https:// or http://.")
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    return EndpointRetriever(url, JsonClient({"Authorization": f"Bearer {token}"} if token else {}, timeout))
