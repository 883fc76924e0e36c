import re

import pytest

from tests.support.repository import PROJECT
from tmbot.cli.main import parser_for

SECTIONS = (PROJECT / "docs/alpha-omega.md").read_text().split("\n## ")[1:]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition(":")[0])
def test_each_flag_that_the_page_promises_is_in_the_help(section):
    flags = r"(?<![\w-])--?[a-z][\w-]*"
    text = parser_for(re.search("`tmbot ([a-z ]+)`", section)[1]).format_help()
    promised = re.sub(r"(?m)^\|[^|]*\|", "", section)  # less the harness's side of a table
    assert set() < set(re.findall(flags, promised)) <= set(re.findall(flags, text))
