import pytest

from tests.support.reading import rubric_text
from tmbot.base.errors import InputError
from tmbot.base.tree import EditedTree
from tmbot.model.discovery import NoModelError, OtherModel, find_model
from tmbot.model.reading import read_model

FULL = rubric_text(s8="- Safe.")
SMALL = "# Notes\n\n## Trust boundaries\n\nThe socket.\n\n## Non-goals\n\n- Secrecy.\n"
WHERE_TO_REPORT = "# Security policy\n\n## Reporting a vulnerability\n\nMail security@example.com.\n"


def find(files):
    return find_model(EditedTree(None, {path: text.encode() for path, text in files.items()}))


def test_content_beats_a_stub_and_an_older_file():
    found = find(
        {"THREAT_MODEL.md": "See the docs.", "threat-model-old.md": SMALL, "docs/en/security.md": FULL}
    )
    assert (found.path, found.others) == ("docs/en/security.md", (OtherModel("threat-model-old.md"),))


@pytest.mark.parametrize("link", ["../docs/design.md", "https://example.com/o/r/blob/main/docs/design.md"])
def test_a_link_finds_a_model_of_any_name_and_breaks_a_tie(link):
    found = find(
        {".github/SECURITY.md": f"Our [threat model]({link}).", "docs/design.md": SMALL, "threats.md": SMALL}
    )
    assert found.path == "docs/design.md"
    assert found.reason == ".github/SECURITY.md links to it"


def test_a_section_of_another_document_is_found_if_there_is_nothing_better():
    assert find({"doc/design.rst": "Threat model\n============\n\n" + "The peer is hostile. " * 12}).path


def test_fixtures_and_vendored_copies_lose_to_the_projects_own():
    others = {"tests/fixtures/THREAT_MODEL.md": FULL, "third_party/x/THREAT_MODEL.md": FULL}
    assert find({**others, "SECURITY.md": SMALL}).path == "SECURITY.md"
    with pytest.raises(NoModelError, match="a sample or another project's"):
        find(others)


def test_a_policy_that_only_says_where_to_report_is_no_model():
    with pytest.raises(NoModelError, match=r"`tmbot init`.*`tmbot model draft`"):
        find({"SECURITY.md": WHERE_TO_REPORT, "CONTRIBUTING.md": "## Scope\n\n## Responsibilities\n"})


@pytest.mark.parametrize("content", ["", "<!-- hidden -->", "\0\0binary"])
def test_a_broken_file_with_a_models_name_is_still_chosen(content):
    assert find({"SECURITY.md": WHERE_TO_REPORT, "threat-model.md": content}).path == "threat-model.md"


POINTER = (
    WHERE_TO_REPORT + "\n## Threat model\n\n" + "It says what is in scope. " * 9 + "See [the model]({})."
)


@pytest.mark.parametrize("more", ["", "\n\n## Out of scope\n\n- Demos."])
def test_a_policy_that_points_at_an_empty_model_does_not_stand_in_for_it(more):
    files = {"SECURITY.md": POINTER.format("THREAT_MODEL.md") + more, "THREAT_MODEL.md": "<!-- soon -->"}
    assert find(files).path == "THREAT_MODEL.md"


def test_a_policy_that_points_at_another_site_is_no_model():
    with pytest.raises(NoModelError):
        find({"SECURITY.md": POINTER.format("https://example.com/security")})


def test_a_link_in_a_wrapped_sentence_is_followed():
    policy = "Read our threat model, which is\nin [this page](docs/design.md)."
    assert find({"SECURITY.md": policy, "docs/design.md": SMALL}).path == "docs/design.md"


def test_a_page_about_the_model_does_not_beat_it_by_name():
    plans = "# Security model plans\n\n" + "We will write more. " * 20
    assert find({"SECURITY.md": SMALL, "doc/security-model-plans.md": plans}).path == "SECURITY.md"


def test_a_model_is_found_among_many_pages_on_security():
    pages = {f"docs/security/a{number}.md": "# A page" for number in range(60)}
    assert find({**pages, "docs/security/z.md": FULL}).path == "docs/security/z.md"


COUNTS = """# Security policy

## Which bugs count?

- Reading another tenant's mail is considered a vulnerability.
- A slow search is not a vulnerability.
"""


def test_a_policy_that_says_what_counts_is_a_model():
    assert find({"SECURITY.md": COUNTS}).path == "SECURITY.md"


def test_a_title_in_front_matter_counts():
    page = "---\ntitle: 'Security model'\n---\n\n" + "Whoever reaches the port can read the figures. " * 6
    assert find({"docs/operating.md": page}).prose.title == "Security model"


@pytest.mark.parametrize(
    "pointer",
    [
        "The whole model is in [the guide](https://site.example/en/stable/guide/safety.html).",
        "The whole model is in [the guide][1].\n\n[1]: https://site.example/guide/safety/",
    ],
)
def test_a_link_to_the_projects_site_leads_to_the_source_of_that_page(pointer):
    policy = f"# Policy\n\n## Threat model\n\n{pointer}\n\n" + "Keep the size limit on. " * 30
    found = find({".github/SECURITY.md": policy, "docs/guide/safety.md": SMALL, "docs/old/safety.md": SMALL})
    assert (found.path, found.others) == ("docs/guide/safety.md", ())


def test_a_stub_with_a_models_name_is_followed():
    stub = "The threat model has moved to [the design](docs/design.md)."
    assert find({"THREAT_MODEL.md": stub, "docs/design.md": SMALL}).path == "docs/design.md"


def test_a_policy_with_terms_of_its_own_is_named_beside_the_model_that_it_points_to():
    found = find(
        {"SECURITY.md": f"{COUNTS}\nSee the [threat model](THREAT_MODEL.md).", "THREAT_MODEL.md": SMALL}
    )
    assert (found.path, found.others) == ("THREAT_MODEL.md", (OtherModel("SECURITY.md"),))


def test_every_model_of_a_monorepo_is_named():
    paths = [f"libs/{number:02}/THREAT_MODEL.md" for number in range(45)]
    found = find(dict.fromkeys([*paths, "vendor/x/THREAT_MODEL.md"], SMALL))
    assert [found.path, *(other.path for other in found.others)] == paths


OTHER_FORMATS = {
    "Threagile": ("threat-model.yaml", "threagile_version: 1.0.0\ntitle: Notes\n"),
    "threatcl": ("notes.hcl", 'threatmodel "Notes" {\n}\n'),
    "Open Threat Model": ("notes.json", '{"otmVersion": "0.2.0"}'),
    "Threat Dragon": ("ThreatDragonModels/a/a.json", '{"summary": {}, "detail": {"diagrams": []}}'),
    "pytm": ("tm.py", 'from pytm import TM\n\ntm = TM("Notes")\n'),
}


@pytest.mark.parametrize(("tool", "file"), OTHER_FORMATS.items())
def test_another_tools_model_is_recognised_and_nothing_stands_in_for_it(tool, file):
    path, content = file
    mention = "# Working on the threat model\n\n" + "Open a pull request. " * 12
    with pytest.raises(NoModelError, match=f"{path} is a model for {tool}.*does not read"):
        find({path: content, "CONTRIBUTING.md": mention, "docs/notes.md": mention})
    with pytest.raises(InputError, match=f"{tool}.*does not read"):
        read_model(EditedTree(None, {path: content.encode()}), path)


def test_another_tools_model_beside_the_prose_is_named_and_is_no_sidecar():
    files = {"threat-model.md": SMALL, "threat-model.yaml": OTHER_FORMATS["Threagile"][1]}
    tree = EditedTree(None, {path: text.encode() for path, text in files.items()})
    assert find_model(tree).others == (OtherModel("threat-model.yaml", "Threagile"),)
    assert read_model(tree, "threat-model.md").sidecar is None
