"""Every source rule. Most need the source, and are not imported for a model that has none beside it."""

from tmbot.model.rule import rules_in
from tmbot.rules.source import api, build, entry_points, files, lines, quotes, statements, unchecked

# `unchecked` comes last, since it reports what the others could not find out.
RULES = rules_in(lines, files, quotes, entry_points, statements, build, api, unchecked)
