"""Recognising the files of threat-modelling tools. tmbot reads none of them, and has to say so."""

import re

# For each tool: how its files' names end, and what each of them holds. A plain word first spares
# a long sidecar the slower search.
_TOOLS = {
    "Threagile": ((".yaml", ".yml"), ("threagile_version", r"^threagile_version *:")),
    "threatcl (HCL)": ((".hcl",), (r"^ *threatmodel +\"",)),
    "Open Threat Model": ((".otm", ".yaml", ".yml", ".json"), ("otmVersion", r"(?:^|\")otmVersion\"? *:")),
    "Threat Dragon": (
        (".json",),
        (r"\"summary\"\s*:\s*\{", r"\"detail\"\s*:\s*\{", r"\"diagrams\"\s*:\s*\["),
    ),
    "pytm": ((".py",), (r"^(?:from|import) +pytm\b", r"\bTM\(")),
}
SUFFIXES = tuple({suffix for suffixes, _ in _TOOLS.values() for suffix in suffixes})
REMEDY = (
    "tmbot reads prose. Write down what the project promises and excludes: `tmbot init` starts that page."
)


def tool_of(path: str, text: str) -> str:
    """The tool whose model this is, or nothing."""
    for tool, (suffixes, marks) in _TOOLS.items():
        if path.lower().endswith(suffixes) and all(re.search(mark, text, re.MULTILINE) for mark in marks):
            return tool
    return ""


def not_read(path: str, tool: str) -> str:
    return f"{path} is a model for {tool}, which tmbot does not read"
