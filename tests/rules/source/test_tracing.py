from hypothesis import given
from hypothesis import strategies as st

from tests.support.drift import code
from tmbot.rules.source.tracing import SourceLines, trace

TWINS = """def read(x):
  if bad(x):
    return -1
  load(x)
def write(y):
  if locked(y):
    return -1
  save(y)
"""


def follow(old, new, first, last=0):
    return trace(SourceLines(old), SourceLines(new), first, last or first)


@given(st.integers(1, 30), st.lists(st.integers(0, 30)))
def test_a_line_is_found_wherever_others_are_inserted(line, insertions):
    lines = code(30).splitlines()
    wanted = lines[line - 1]
    for at in insertions:
        lines.insert(at, "}" if at % 2 else "")
    traced = follow(code(30), "\n".join(lines), line)
    assert (traced.intact, traced.lines) == (True, (lines.index(wanted) + 1,) * 2)


def test_equal_lines_are_told_apart_by_their_surroundings():
    shifted = "a\nb\nc\nd\n" + TWINS  # the first twin now has the second's number
    assert follow(TWINS, shifted, 7).lines == (11, 11)


def test_a_removed_line_is_not_taken_for_its_twin():
    assert not follow(TWINS, TWINS.replace("  if bad(x):\n    return -1\n", ""), 3).intact


def test_indentation_and_line_ends_are_no_change():
    traced = follow(TWINS, TWINS.replace("  ", "\t"), 1, 4)
    assert (traced.intact, traced.lines) == (True, (1, 4))


def test_an_edited_line_is_found_where_it_went():
    traced = follow(code(), "new\nnew2\n" + code().replace("check(7)", "check(7, lax=True)"), 7)
    assert (traced.intact, traced.lines, traced.was) == (False, (9, 9), "step7 = check(7)")


def test_an_insertion_inside_a_range_changes_it():
    traced = follow(code(), code().replace("step6 ", "return\nstep6 "), 5, 7)
    assert (traced.intact, traced.lines) == (False, (5, 8))


def test_a_removed_line_is_not_taken_for_a_twin_in_new_code():
    new = TWINS.replace("  if bad(x):\n    return -1\n", "") + "def other(x):\n  if bad(x):\n    return -1\n"
    traced = follow(TWINS.replace("bad", "evil"), new, 3)
    assert not traced.intact
