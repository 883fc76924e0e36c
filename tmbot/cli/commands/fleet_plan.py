"""`tmbot fleet plan`: split many repositories into shards."""

import json
from argparse import ArgumentParser, Namespace

from tmbot.base.errors import ExitCode
from tmbot.cli.fleet_options import add_planning, save_new_plan
from tmbot.cli.output import add_format, print_notice, print_text
from tmbot.fleet.store import PLAN
from tmbot.fleet.view import plan_text


def configure(parser: ArgumentParser) -> None:
    add_planning(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    plan = save_new_plan(arguments)
    matrix = json.dumps(plan.matrix())  # on one line, as GITHUB_OUTPUT wants it
    print_text(matrix if arguments.format == "json" else f"{plan_text(plan)}\nMatrix: {matrix}")
    print_notice(f"Wrote the plan to {arguments.out / PLAN}.")
    return ExitCode.PASSED
