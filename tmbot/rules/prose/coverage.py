"""G2: the sections and tables that the spec dialect owes are there."""

from collections.abc import Iterable, Iterator

from tmbot.base.finding import Severity
from tmbot.model.document import Block, Table
from tmbot.model.fields import field, row_fields
from tmbot.model.rule import SPEC_ERROR, SPEC_WARNING, Problem, Rule, rule
from tmbot.model.tags import find_tags
from tmbot.model.threat_model import Section, ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.rules.prose.places import heading_of
from tmbot.text.phrases import contains_phrase

_FEWEST_CHARACTERS = 40
_FEWEST_TRUST_COLUMNS = 6
_CONTENTS = {
    Role.HEADER: "the version, status, legend and a triager's quick-start",
    Role.SCOPE: "intended uses and the families of components",
    Role.OUT_OF_SCOPE: "non-goals and unsupported code",
    Role.TRUST_BOUNDARIES: "trust boundaries and data flow",
    Role.ENVIRONMENT: "assumptions about the environment",
    Role.BUILD_VARIANTS: "the flags and settings that change a guarantee",
    Role.INPUTS: "who controls each input",
    Role.OUTPUTS: "how far each output can be trusted",
    Role.DEPENDENCIES: "what each dependency is trusted for",
    Role.ADVERSARIES: "the adversaries and their capabilities",
    Role.PROPERTIES_PROVIDED: "the security properties that are provided",
    Role.PROPERTIES_NOT_PROVIDED: "the security properties that are not provided",
    Role.DOWNSTREAM: "what integrators and operators have to do",
    Role.MISUSE: "known misuses",
    Role.NON_FINDINGS: "known non-findings",
    Role.CHANGE_CONDITIONS: "what would make the model stale",
    Role.DISPOSITIONS: "the dispositions and their precedence",
    Role.COMPANIONS: "the names of the sidecar and the export",
}
_DIMENSIONS = {
    "numeric domain": "numeric",
    "failure atomicity": "atomicity",
    "recursive/cyclic topology": "topology, recursi*",
    "callback execution": "callback",
    "serialization/reconstruction": "reconstruction, seriali*",
    "reference lifecycle": "lifecycle",
    "concurrency/reentrancy": "reentrancy, concurrency",
    "resource complexity": "complexity",
}


def _section_rule(role: Role, contents: str) -> Rule[ThreatModel]:
    number = role.spec_number

    @rule(
        f"G2.section-{number}",
        SPEC_ERROR,
        summary=f"§{number} is there, and gives {contents}.",
        why="A reader cannot tell a section that was forgotten from one with nothing to say.",
        remedy=f"Under a heading numbered {number}, give {contents}, or write `Not applicable — <reason>`.",
    )
    def section_present(model: ThreatModel) -> Iterator[Problem]:
        section = model.section(role)
        if section is None:
            later = list(Role)[list(Role).index(role) :]
            following = next((one for one in model.sections if one.role in later), model.sections[-1])
            yield Problem(heading_of(following), f"§{number} is missing.")
        elif not section.not_applicable and len(section.text.strip()) < _FEWEST_CHARACTERS:
            yield Problem(heading_of(section), f"§{number} says next to nothing.")

    return section_present


SECTION_RULES = tuple(_section_rule(role, contents) for role, contents in _CONTENTS.items())


@rule(
    "G2.input-trust-table",
    SPEC_ERROR,
    summary="§1.7 has a table that says, operand by operand, what an attacker controls.",
    why="`OUT-OF-MODEL: trusted-input` is decided by looking up a row of that table.",
    remedy="""Give §1.7 a table with the columns Entry point, Input operand, Attacker-controllable?,
    Control kind, Caller must enforce and Provenance.""",
)
def input_trust_table(model: ThreatModel) -> Iterator[Problem]:
    if section := _applicable(model, Role.INPUTS):
        tables = _tables_with(section, "attacker", "control kind", "provenance")
        if not any(len(table.columns) >= _FEWEST_TRUST_COLUMNS and table.rows for table in tables):
            near = next(iter(_tables_with(section, "attacker")), None)
            place = model.place(near.line) if near else heading_of(section)
            yield Problem(place, "§1.7 has no complete table of who controls each input.")


@rule(
    "G2.input-trust-columns",
    SPEC_WARNING,
    summary="The input table names each operand, and what the caller must enforce.",
    why="Trust differs between the operands of one call, and what is trusted needs someone to uphold it.",
    remedy="Add the columns Input operand, Caller must enforce and Provenance.",
)
def input_trust_columns(model: ThreatModel) -> Iterator[Problem]:
    wanted = {
        "Input operand": "parameter, operand",
        "Caller must enforce": "enforce*, must",
        "Provenance": "provenance",
    }
    section = _applicable(model, Role.INPUTS)
    for table in _tables_with(section, "attacker", "control kind")[:1] if section else ():
        if missing := [name for name, phrases in wanted.items() if not _has_column(table, phrases)]:
            yield Problem(
                model.place(table.line), f"The input table has no column for: {', '.join(missing)}."
            )


@rule(
    "G2.contract-dimension-matrix",
    SPEC_ERROR,
    summary="§1.7 says where each component stands on each of the eight contract dimensions.",
    why="Reports of overflow, recursion or reentrancy fall through a model that is silent on them.",
    remedy="""Give §1.7 a table with the columns Component, Dimension, Status, Conditions, Routes to and
    Provenance, and a row for each component and dimension.""",
)
def contract_dimension_matrix(model: ThreatModel) -> Iterator[Problem]:
    if not (section := _applicable(model, Role.INPUTS)):
        return
    tables = [table for table in _tables_with(section, "component", "dimension", "status") if table.rows]
    if not tables:
        yield Problem(heading_of(section), "§1.7 has no contract-dimension matrix.")
    for table in tables:
        if not _has_column(table, "provenance"):
            yield Problem(model.place(table.line), "The matrix has no Provenance column.")
    covered = _dimensions_by_component(tables)
    shared = {
        name
        for component, (_, names) in covered.items()
        if contains_phrase(component, "^ all|every")
        for name in names
    }
    anywhere = {name for _, names in covered.values() for name in names}
    for component, (line, names) in covered.items():
        is_shared = contains_phrase(component, "^ all|every") and len(covered) > 1
        if not is_shared and (missing := [name for name in _DIMENSIONS if name not in names | shared]):
            yield Problem(
                model.place(line),
                f"The matrix has no row for {component} on: {', '.join(missing)}.",
                # The format's own validator asks only that each dimension be somewhere in the matrix.
                severity=Severity.WARNING if anywhere.issuperset(missing) else None,
            )


@rule(
    "G2.output-taint",
    SPEC_ERROR,
    summary="§1.8 says how tainted each output is.",
    why="Integrators assume that output is clean unless they are told that it is as untrusted as the input.",
    remedy="Give §1.8 a Taint column, or say that the output is as untrusted as the input.",
)
def output_taint(model: ThreatModel) -> Iterator[Problem]:
    if section := _applicable(model, Role.OUTPUTS):
        text = " ".join(_all_text(section).split())
        if "taint" not in text and "untrusted as the input" not in text:
            yield Problem(heading_of(section), "§1.8 does not say how tainted the output is.")


@rule(
    "G2.dependencies",
    SPEC_ERROR,
    summary="§1.9 names the dependencies, or says that there are none.",
    why="`OUT-OF-MODEL: dependency-contract` needs to know what each dependency was trusted for.",
    remedy="List each dependency and what it is relied on for, or write “no runtime dependencies”.",
)
def dependencies(model: ThreatModel) -> Iterator[Problem]:
    section = _applicable(model, Role.DEPENDENCIES)
    if section and not any(words in _all_text(section) for words in ("dependenc", "no runtime")):
        yield Problem(heading_of(section), "§1.9 neither names a dependency nor says that there are none.")


@rule(
    "G2.evidence-columns",
    SPEC_ERROR,
    summary="Outputs, adversaries and non-findings are tables in which every row has a tag.",
    why="These rows close reports, and whether a row may do so depends on its own provenance.",
    remedy="Write the section as a table with a Provenance column, and put a tag in that cell of each row.",
)
def evidence_columns(model: ThreatModel) -> Iterator[Problem]:
    for role in (Role.OUTPUTS, Role.ADVERSARIES, Role.NON_FINDINGS):
        if not (section := _applicable(model, role)):
            continue
        tables = [table for table in _tables_with(section, "provenance") if table.rows]
        if not tables:
            yield Problem(heading_of(section), f"{section.reference} has no table with a Provenance column.")
        for table in tables:
            for row in table.rows:
                if not find_tags(_cell(row, "provenance")):
                    message = f"The row for {row.cells[0]} in {section.reference} has no provenance tag."
                    yield Problem(model.place(row.line), message)


def _applicable(model: ThreatModel, role: Role) -> Section | None:
    section = model.section(role)
    return section if section and not section.not_applicable else None


def _all_text(section: Section) -> str:
    return " ".join([section.text, *(name for table in section.tables for name in table.columns)]).lower()


def _has_column(table: Table, phrases: str) -> bool:
    return any(contains_phrase(name, phrases) for name in table.columns)


def _cell(row: Block, phrases: str) -> str:
    return field(row_fields(row), phrases) or ""


def _tables_with(section: Section, *columns: str) -> list[Table]:
    return [table for table in section.tables if all(_has_column(table, name) for name in columns)]


def _dimensions_by_component(tables: Iterable[Table]) -> dict[str, tuple[int, set[str]]]:
    """The line of each component's first row, and the dimensions that it has."""
    covered: dict[str, tuple[int, set[str]]] = {}
    for table in tables:
        components = ""
        for row in table.rows:
            components = _cell(row, "component") or components  # an empty cell repeats the last
            dimension = _cell(row, "dimension")
            for component in components.replace("`", "").split(","):
                names = covered.setdefault(component.strip(), (row.line, set()))[1]
                names.update(
                    name for name, phrases in _DIMENSIONS.items() if contains_phrase(dimension, phrases)
                )
    return covered
