"""For `make docs`: `python -m tmbot.cli.rule_examples MODEL...` derives each rule's examples anew."""

import sys
from collections.abc import Iterator, Sequence

from tmbot.base.files import write_file
from tmbot.cli.commands.eval_mutate import new_findings
from tmbot.cli.target import open_model
from tmbot.evaluation.mutation import MUTANTS
from tmbot.evaluation.mutation.examples import examples_of
from tmbot.evaluation.mutation.trial import Mutation, mutate
from tmbot.rules.examples import EXAMPLES, examples_text


def _mutations(locations: Sequence[str]) -> Iterator[Mutation]:
    """A later model is only for the rules that no earlier one has proven."""
    proven: set[str] = set()
    for location in locations:
        with open_model(location) as (_, model):
            mutation = mutate(model, [each for each in MUTANTS if set(each.owners) - proven], new_findings)
        proven.update(mutation.proven_rules)
        yield mutation


if __name__ == "__main__":
    write_file(EXAMPLES, examples_text(examples_of(_mutations(sys.argv[1:]))))
