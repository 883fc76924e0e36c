import pytest

from tests.support.drift import MODEL, code, findings_of, model, rules_of, write_folder
from tmbot.base.tree import FolderTree

PARSER = """def parse_header(data):
    # Anything past the
    # limit is refused.
    if len(data) > LIMIT:
        raise TooLong
"""
TABLE = (
    "\n| Entry point | Trusted? |\n| --- | --- |\n| `Parser.parse_header()` | no |\n| `GET /status` | no |\n"
)


def test_the_optional_sidecar_may_be_deleted(repository):
    text = model("`threat-model.yaml` and `settings.yaml` hold the same facts.")
    files = {"threat-model.yaml": "a: 1\n", "settings.yaml": "b: 2\n"}
    repository.commit({MODEL: text, "src/main.py": code(), **files})
    repository.commit(dict.fromkeys(files))
    (finding,) = findings_of(repository)
    assert "`settings.yaml`" in finding.message


def summary(place):
    return [(finding.rule, finding.severity) for finding in findings_of(place)]


@pytest.mark.parametrize(
    ("citation", "severity"),
    [
        ("`src/old.py:3`", "error"),
        ("`old.py` line 3", "error"),
        ("`src/old.py`", "warning"),
        ("`src/`", "warning"),
    ],
)
def test_a_cited_file_that_was_deleted_is_reported(repository, citation, severity):
    repository.commit({"src/old.py": code(), "main.py": "run()\n", MODEL: model(f"Checked in {citation}.")})
    repository.commit({"src/old.py": None})
    assert summary(repository) == [("DRIFT.file-gone", severity)]


def test_deleting_the_only_source_file_is_drift_too(repository):
    repository.commit({"old.py": code(), MODEL: model("Checked in `old.py:3`.")})
    repository.write({"old.py": None})
    assert summary(repository) == [("DRIFT.file-gone", "error")]


def test_a_named_file_that_was_renamed_is_given_its_new_name(repository):
    repository.commit({"src/old.py": code(), MODEL: model("Checked in `src/old.py`.")})
    repository.commit({"src/old.py": None, "src/new.py": code()})
    assert [one.message for one in findings_of(repository)] == [
        "`src/old.py` has been renamed to `src/new.py`."
    ]


def test_paths_that_were_never_in_the_repository_are_not_reported(repository):
    noise = "`example.org/help`, `/etc/a.yaml`, `other/Main.java`, `db.prod:5432`, Node.js, `a.b/c:7`"
    repository.commit({"main.py": code(), MODEL: model(noise)})
    assert rules_of(repository) == []


def test_without_history_a_missing_file_or_line_is_a_warning(tmp_path):
    files = {"a.py": code(5), "x/b.py": "", "y/b.py": "", MODEL: model("`gone.py:3`", "`a.py:6`", "`b.py:1`")}
    assert summary(write_folder(tmp_path, files)) == [
        ("DRIFT.line-gone", "warning"),
        ("DRIFT.file-gone", "warning"),
        ("DRIFT.no-history", "note"),
        ("DRIFT.ambiguous-path", "note"),
    ]


def test_a_sample_model_of_another_project_is_not_held_against_this_one(tmp_path):
    files = {"tool.py": code(), MODEL: model("`a.c:1`", "`b.c:1`", "`c.h:1`")}
    assert rules_of(write_folder(tmp_path, files)) == ["DRIFT.no-source"]


def test_only_links_that_should_lead_to_a_file_are_reported(tmp_path):
    fine = [
        *(
            "../a.py#top",
            "../lib/",
            "my%20notes.md",
            "/a.py",
            "#scope",
            "index.html",
            "guide",
            "/docs/online",
        ),
        *("https://example.com/x.md", "mailto:a@example.com", "../../../issues", "../vendor/z/x.c"),
    ]
    links = " ".join(f"[x]({target})" for target in [*fine, "a.py", "../gone/"])
    files = dict.fromkeys(["a.py", "lib/b.py", "docs/my notes.md", "docs/guide.md"], "x\n")
    files |= {".gitmodules": '[submodule "z"]\n\tpath = vendor/z\n', f"docs/{MODEL}": model(links)}
    assert [finding.message for finding in findings_of(write_folder(tmp_path, files), f"docs/{MODEL}")] == [
        "The link to `a.py` leads to no file. There is a `a.py`.",
        "The link to `../gone/` leads to no file.",
    ]


@pytest.mark.parametrize(
    "claim",
    [
        "`parser.py` tests `len(data) > LIMIT`.",
        '"Anything past the limit is refused" (`parser.py`).',
        "From `parser.py`:\n\n  ```python\n  if len(data) > LIMIT:\n      ...\n  ```",
    ],
)
def test_a_quote_that_left_its_file_is_reported(repository, claim):
    repository.commit({"parser.py": PARSER, MODEL: model(claim, "`parser.py` is no `general validator`.")})
    assert rules_of(repository) == []
    repository.commit({"parser.py": PARSER.replace("len(data) > LIMIT", "False").replace("refused", "kept")})
    assert rules_of(repository) == ["DRIFT.quote-gone"]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("`a.py:30` (`step30 = check(30)`)", []),
        ("`a.py:3` (`step30 = check(30)`)", ["DRIFT.quote-elsewhere"]),
        ("`a.py:3` (`step30 = verify(30)`)", ["DRIFT.quote-gone"]),
        ("`a.py:3` (`enclosingMethod(String)`)", []),
    ],
)
def test_a_statement_beside_a_citation_is_held_against_it(repository, claim, expected):
    repository.commit({"a.py": code(), MODEL: model(claim)})
    assert rules_of(repository) == expected


@pytest.mark.parametrize("text", [model("Safe.") + TABLE, model("`parse_header()` never calls `system()`.")])
def test_a_function_that_left_the_source_is_reported(repository, text):
    repository.commit({"parser.py": PARSER, "NEWS.md": "parse_header\n", MODEL: text})
    assert rules_of(repository) == []
    repository.commit({"parser.py": PARSER.replace("parse_header", "parse_headers")})
    [finding] = findings_of(repository)
    assert (finding.rule, finding.subject) == ("DRIFT.entry-point-gone", "parse_header")


def test_without_history_only_a_declared_entry_point_is_missed(tmp_path):
    files = {"a.py": code(), MODEL: model("It never calls `system()`.") + TABLE}
    assert [finding.subject for finding in findings_of(write_folder(tmp_path, files))] == ["parse_header"]


@pytest.mark.parametrize(("link", "target"), [("parser.py", "outside/parser.py"), ("lib", "outside")])
def test_source_behind_a_link_that_leaves_the_tree_is_not_read(tmp_path, link, target):
    write_folder(tmp_path, {"outside/parser.py": PARSER, "tree/a.py": code()})
    (tmp_path / "tree" / link).symlink_to(tmp_path / target)
    wanted = ["parser.py", "lib/parser.py", "../outside/parser.py", "/a.py", "a.py"]
    assert [path for path, _ in FolderTree(tmp_path / "tree").read_many(wanted)] == ["a.py"]


def test_an_entry_point_in_a_list_is_followed_though_it_has_no_brackets(repository):
    listed = "\n## Entry points\n\n- `step1` takes bytes, as `bytearray`.\n"
    repository.commit({MODEL: model("It is safe.") + listed, "a.py": code(3) + "bytearray\n"})
    assert rules_of(repository) == []
    repository.commit({"a.py": code(3, "stage")})
    assert [(one.rule, one.subject) for one in findings_of(repository)] == [
        ("DRIFT.entry-point-gone", "step1")
    ]


@pytest.mark.parametrize(
    ("target", "rules"), [("/files/audit.pdf", []), ("/other/audit.pdf", ["DRIFT.link-gone"])]
)
def test_a_link_from_the_root_of_a_site_may_start_in_any_folder(tmp_path, target, rules):
    files = {"a.py": code(), "site/static/files/audit.pdf": "", MODEL: model(f"See [the audit]({target}).")}
    assert rules_of(write_folder(tmp_path, files)) == rules
