"""`tmbot model judge [TARGET]`."""

from argparse import ArgumentParser, Namespace

from tmbot.authoring.judge import judge_model
from tmbot.authoring.judge.view import judgement_text
from tmbot.base.errors import ExitCode
from tmbot.cli.llm_options import add_llm_options, llm_from
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.cli.target import add_target, open_model


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    add_llm_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    llm = llm_from(arguments)
    with open_model(arguments.target) as (_, model):
        judgement = judge_model(model, llm)
    print_result(arguments.format, json=judgement.as_json(), text=judgement_text(judgement))
    if llm is None:
        print_notice("Name one with --llm-model, and its server with --llm-endpoint or --llm-provider.")
    return judgement.outcome.exit_code
