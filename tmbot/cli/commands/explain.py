"""`tmbot explain`: what a rule means, or the list of rules."""

from argparse import ArgumentParser, Namespace

from tmbot.base.errors import ExitCode
from tmbot.cli.output import add_format, print_result
from tmbot.render.rules import explanation_markdown, explanation_text, rule_json, rules_page, rules_text
from tmbot.rules.registry import all_rules, find_rule


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "rule", metavar="RULE", nargs="?", help="a rule's id; without it, every rule is listed"
    )
    add_format(parser, "markdown")


def run(arguments: Namespace) -> ExitCode:
    if arguments.rule:
        rule = find_rule(arguments.rule)
        json, text, markdown = rule_json(rule), explanation_text(rule), explanation_markdown(rule)
    else:
        rules = all_rules().values()
        json, text, markdown = {"rules": list(map(rule_json, rules))}, rules_text(rules), rules_page(rules)
    print_result(arguments.format, json={"schema_version": 1, **json}, text=text, markdown=markdown)
    return ExitCode.PASSED
