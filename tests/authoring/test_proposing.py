"""`tmbot model propose`: what it groups, how it words and places it, and what it proves."""

import shutil
import subprocess

import pytest

from benchmarks.proposals import TARGET, rows
from tests.support.advisories import MODEL, files_of, flat_report, write_lines
from tests.support.llm import fake_llm
from tmbot.authoring.proposing import Proposer, UnwritableError
from tmbot.authoring.proposing.grouping import _vocabulary
from tmbot.base.bundled import GOLDEN
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.model.correcting import PassageReading, with_readings
from tmbot.model.reading import read_model
from tmbot.model.threat_model import CORRECTIONS_PATH
from tmbot.triage.builtin.lexicon import vocabulary_file
from tmbot.triage.reading import Report

SHELL = ("Command injection in the zip-hook plugin", "A member name reaches a shell.")
SHELL_AGAIN = ("Shell injection in the zip-hook plugin, again", "A comment reaches a shell.")
ENTITY = ("XXE when a manifest is read", "An external entity is resolved.")
BOMBS = "- **Decompression bombs**: the output is not limited.\n"
BOMB = ("Decompression bomb in the nested index", "A small archive expands to fill the disk.")
MONTH = "2026-03"


def history(*vulnerabilities, rejected=()):
    kinds = [Kind.VULNERABILITY] * len(vulnerabilities) + [Kind.CONTROL] * len(rejected)
    pairs = enumerate(zip(kinds, (*vulnerabilities, *rejected), strict=True), 1)
    return Dataset(
        tuple(PastReport(f"R{number}", kind, Report(*text)) for number, (kind, text) in pairs), "test"
    )


def proposer(files, *vulnerabilities, rejected=()):
    files = {"THREAT_MODEL.md": files} if isinstance(files, str) else files
    tree = EditedTree(None, {path: text.encode() for path, text in files.items()})
    return Proposer(tree, read_model(tree, next(iter(files))), history(*vulnerabilities, rejected=rejected))


def ids(results):
    return [result.past.id for result in results]


def written(offer):
    return b"".join(offer.edited.files.values()).decode()


@pytest.fixture
def project(repository):
    repository.commit({"THREAT_MODEL.md": MODEL})
    return with_history(repository.path, SHELL, ENTITY)


def with_history(folder, *reports):
    records = [flat_report(f"R{at}", body, title=title) for at, (title, body) in enumerate(reports, 1)]
    write_lines(folder / ".tmbot/history/reports.jsonl", records)
    return folder


def test_the_promises_name_only_weaknesses_that_the_reader_knows():
    covered = [name for entry in _vocabulary()["promises"].values() for name in entry["covers"]]
    assert {*covered, *_vocabulary()["symptoms"]} <= vocabulary_file("weaknesses").keys()
    assert len(covered) == len(set(covered))


@pytest.mark.parametrize("weakness", vocabulary_file("weaknesses"))
def test_the_property_for_each_weakness_backs_a_report_of_it(weakness):
    number = vocabulary_file("weaknesses")[weakness].get("cwe", [0])[0]
    report = (f"CWE-{number}" if number else weakness, "")
    assert proposer(markdown("- **Zebras.** They cross."), report).offer().routed.count == 1


def test_one_property_answers_for_a_weakness_and_names_the_component_that_all_share():
    offer = proposer(MODEL, SHELL, ENTITY, SHELL_AGAIN, ("Parrot repeats", "It does.")).offer()
    assert {proof.proposal.title: ids(proof.backs) for proof in offer.proofs} == {
        "No command injection in `zip-hook`": ["R1", "R3"],
        "No external entities": ["R2"],
    }
    assert ids(offer.left) == ["R4"]


@pytest.mark.parametrize(
    ("reports", "title", "text"),
    [
        (
            [
                ("Hard links bypass the quota guard", "They do."),
                ("Sparse files bypass the quota guard", "Too."),
            ],
            "Enforcement of the quota guard",
            "The quota guard holds",
        ),
        (
            [
                ("Wrong volume ordering", "Unpacker might join the wrong volume when two share a label."),
                ("Volume ordering ignores case", "It is so."),
            ],
            "Volume ordering",
            "Unpacker must not join the wrong volume.",
        ),
    ],
)
def test_a_fault_that_the_vocabulary_lacks_is_worded_from_the_reports(reports, title, text):
    [proof] = proposer(MODEL, *reports).offer().proofs
    assert (proof.proposal.title, ids(proof.backs)) == (title, ["R1", "R2"])
    assert proof.proposal.text.startswith(text)


def markdown(properties, heading="## Security properties"):
    return f"# Threat model\n\n{heading}\n\n{properties}\n\n## Out of scope\n\n- Code under `samples/`.\n"


RST = (
    "Threat model\n============\n\n{}\n\n.. _limits:\n\n"
    "Out of scope\n------------\n\n- Code under ``samples/``.\n"
)
RST_SECTION = "Security properties\n-------------------\n\n"
ADOC = "= Threat model\n\n{}\n\n[#limits]\n== Out of scope\n\n* Code under `samples/`.\n"
RULE = "+--------------------------------+\n"
STYLES = {
    "bullets": (MODEL, "chose.\n- **No external entities**: Parsing"),
    "numbers": (
        markdown("1. **A.** It holds.\n\n2. **B.** So does this."),
        "\n\n3. **No external entities.** ",
    ),
    "ids": (markdown("- **SP-09: A.** It holds.\n- **SP-02: B.** This too."), "\n- **SP-10: No external"),
    "labels": (
        markdown(
            "- **A.**\n  - *Property:* it holds.\n  - *Symptom:* a lie.\n"
            "  - *Provenance:* *(documented, FAQ)*"
        ),
        "\n  - *Symptom:* an external entity that is resolved.\n  - *Provenance:* *(inferred",
    ),
    "paragraphs": (markdown("**P1. A.** It holds.\n\n**P2. B.** This too."), "too.\n\n**P3. No external"),
    "themes": (
        markdown(
            "### Memory\n\n- **A.** It holds.\n- **B.** And.\n\n### Time\n\n- **C.** And.\n- **D.** This too."
        ),
        "too.\n\n### Further properties\n\n- **No external",
    ),
    "subsections": (
        markdown(
            "### 4.1 Bounds\n\nNo read overruns.\n\n### 4.2 Time\n\nIt ends.", "## 4 Security properties"
        ),
        "ends.\n\n### 4.3 No external entities\n\nParsing",
    ),
    "table": (
        markdown("| ID | Property | Symptom |\n| --- | --- | --- |\n| P1 | It holds. | a lie |"),
        "\n| P2 | **No external entities.** Parsing",
    ),
    "html table": (
        markdown("<table>\n<tr><th>Property</th></tr>\n<tr><td>No read overruns.</td></tr>\n</table>"),
        "</tr>\n<tr><td>No external entities. Parsing",
    ),
    "running text": (markdown("No read overruns its buffer."), "buffer.\n\n**No external"),
    "no section": (
        markdown("It unpacks.", "## Scope"),
        "unpacks.\n\n## Security properties\n\n- **No external",
    ),
    "no section, numbered": (
        "# Threat model\n\n## 1. Scope\n\nIt unpacks.\n\n## 2. Out of scope\n\n- Code under `samples/`.\n",
        "`.\n\n## 3. Security properties\n\n- **No external",
    ),
    "no heading": ("Timing attacks are out of scope.", "scope.\n\n## Security properties\n\n- **No external"),
    "crlf": (MODEL.replace("\n", "\r\n"), "chose.\r\n- **No external"),
    "asciidoc": (
        {"threat-model.adoc": ADOC.format("== Security properties\n\n. *A.* It holds.")},
        "holds.\n. *No external entities.* Parsing",
    ),
    "asciidoc, no section": (
        {"threat-model.adoc": ADOC.format("It unpacks.")},
        "unpacks.\n\n== Security properties\n\n* *No external",
    ),
    "asciidoc table": (
        {
            "threat-model.adoc": ADOC.format(
                "== Security properties\n\n|===\n| ID | Property\n\n| P1 | It holds.\n|==="
            )
        },
        "holds.\n| P2 | *No external",
    ),
    "rst": (
        {"threat-model.rst": RST.format(RST_SECTION + "#. **A.** It holds.")},
        "holds.\n#. **No external",
    ),
    "rst, no section": (
        {"threat-model.rst": RST.format("It unpacks.")},
        f"unpacks.\n\n{RST_SECTION}- **No external",
    ),
    "rst list table": (
        {
            "threat-model.rst": RST.format(
                RST_SECTION + ".. list-table::\n   :header-rows: 1\n\n"
                "   * - ID\n     - Property\n   * - P1\n     - It holds."
            )
        },
        "holds.\n   * - P2\n     - **No external",
    ),
    "rst grid": (
        {
            "threat-model.rst": RST.format(
                f"{RST_SECTION}{RULE}| {'Property':30} |\n"
                f"{RULE.replace('-', '=')}| {'It holds.':30} |\n{RULE}"
            )
        },
        f"{RULE}| **No external entities.**      |\n",
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_it_is_written_in_the_model_s_own_place_and_style(style):
    files, expected = STYLES[style]
    offer = proposer(files, ENTITY, SHELL).offer()
    assert expected in written(offer)
    assert [ids(proof.backs) for proof in offer.proofs] == [["R1"], ["R2"]]
    assert {proof.claim.provenance.basis for proof in offer.proofs} == {"inferred"}


def test_in_a_model_of_several_files_it_goes_to_the_one_with_the_properties():
    files = {
        "threat-model.adoc": ADOC.format("include::promises.adoc[]"),
        "promises.adoc": "== Security properties\n\n* *A.* It holds.\n",
    }
    offer = proposer(files, ENTITY).offer()
    assert list(offer.edited.files) == ["promises.adoc"]
    assert (offer.proofs[0].claim.place.path, offer.proofs[0].claim.place.line) == ("promises.adoc", 4)


def test_the_proof_names_what_it_lets_in_and_contradicts():
    model = MODEL + "- **XXE**: external entities are resolved in plugin manifests.\n"
    made = proposer(MODEL, ENTITY).offer().proposals
    [proof] = proposer(model, ENTITY, rejected=[("XXE in a comment", "Says a scanner.")]).write(made).proofs
    assert ids(proof.lets_in) == ["R2"]
    assert [claim.name for claim in proof.contradicts] == ["XXE"]


@pytest.mark.parametrize(
    "closing",
    [BOMBS, "\n| Property | Why |\n| --- | --- |\n| Decompression bombs | The output is not limited. |\n"],
)
def test_an_exception_keeps_a_miss_open_and_once_accepted_the_claim_still_closes_the_rest(closing):
    noise = ("Zip bomb", "A decompression bomb fills the disk.")
    made = proposer(MODEL + closing, BOMB, rejected=[noise])
    assert ids(made.score.misses) == ["R1"]
    offer = made.offer()
    [exception] = [proof for proof in offer.proofs if proof.proposal.kind == "exception"]
    assert (ids(exception.backs), offer.left) == (["R1"], [])
    assert exception.claim.provenance.basis == "inferred"
    accepted = made.write([exception.proposal], MONTH)
    assert [now.state for _, now in accepted.effect.pairs] == ["no-route", "closed"]


def test_a_passage_that_a_maintainer_confirmed_stays_confirmed_with_its_exception():
    files = {"THREAT_MODEL.md": MODEL + BOMBS}
    model = proposer(files).model
    [claim] = [one for one in model.closing_claims if one.name == "Decompression bombs"]
    files[CORRECTIONS_PATH] = with_readings(EditedTree(None, {}), model, [PassageReading(claim, claim.kind)])
    offer = proposer(files, BOMB).offer()
    [exception] = [proof for proof in offer.proofs if proof.proposal.narrows]
    assert (exception.claim.certainty, offer.edited.model.unapplied) == ("confirmed", ())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It holds (maintainer, 2026-01).",
        "It <!-- never --> holds.",
        "See https://example.org.",
        "a | b",
        "\x1b[2J",
    ],
)
def test_words_that_would_say_more_than_they_show_are_refused(text):
    made = proposer(MODEL, ENTITY)
    with pytest.raises(UnwritableError):
        made.write([made.offer().proposals[0]._replace(text=text)], MONTH)


def test_a_report_s_markup_does_not_reach_the_model():
    title = "Decompression bomb <!-- x --> in the [nested](https://example.org) index (maintainer, 2026-01)"
    offer = proposer(MODEL + BOMBS, (title, BOMB[1])).offer()
    assert "a flaw such as" in written(offer)
    assert not any(part in written(offer) for part in ("<!--", "example.org", "(maintainer"))


def test_the_patch_applies_and_nothing_is_left_to_propose(tmbot, project):
    before = files_of(project)
    offer = tmbot("model", "propose", project, "--format", "json").json
    assert [proposal["backs"] for proposal in offer["proposals"]] == [["R1"], ["R2"]]
    assert tmbot("model", "propose", project, "--format", "patch").out == offer["patch"]
    assert "tmbot model propose" in tmbot("run", project, "--out", project.parent / "out").out
    assert files_of(project) == before
    subprocess.run(["git", "apply"], input=offer["patch"].encode(), cwd=project, check=True)
    assert "No past vulnerability wants" in tmbot("model", "propose", project).out


def test_accepting_writes_that_one_alone_as_the_maintainer_s_word(tmbot, project):
    assert "no-injection" in tmbot("model", "propose", project, "--accept", "no-injektion").err
    assert tmbot("model", "propose", project, "--accept", "no-injection").code == 0
    text = (project / "THREAT_MODEL.md").read_text()
    assert "No command injection" in text
    assert not any(word in text for word in ("inferred", "XML"))


def test_without_a_history_it_could_not_run(tmbot, project):
    shutil.rmtree(project / ".tmbot")
    run = tmbot("model", "propose", project)
    assert (run.code, "tmbot history fetch" in run.err) == (3, True)


def test_a_spec_model_stays_valid_with_its_sidecar_and_an_answer_confirms_the_proposal(tmbot, tmp_path):
    folder = with_history(shutil.copytree(GOLDEN, tmp_path / "zlib"), SHELL, ENTITY)
    model = read_model(FolderTree(folder), "threat-model.md")

    offer = tmbot("model", "propose", folder, "--write", "--format", "json").json
    assert len(offer["proposals"]) == 2
    assert "threat-model.yaml" in offer["files"]
    assert tmbot("check", folder).code == 0
    assert tmbot("model", "answer", f"Q{len(model.questions) + 1}", "--accept", "--model", folder).code == 0
    assert tmbot("check", folder).code == 0
    first, second = read_model(FolderTree(folder), "threat-model.md").properties[len(model.properties) :]
    assert (first.provenance.basis, first.tier) == ("maintainer", "security-critical")
    assert (second.provenance.basis, second.tier) == ("inferred", "correctness-only")


def test_an_llm_s_wording_is_kept_only_where_the_replay_bears_it_out(tmbot, project):
    def answer(call):
        if "shell" in call.quoted("report"):
            return {"title": "No command injection", "text": "No member name reaches a shell.", "symptom": ""}
        return {"title": "Tidiness", "text": "All is well.", "symptom": ""}

    with fake_llm(answer) as llm:
        offer = tmbot("model", "propose", project, "--format", "json", *llm.flags).json
        assert tmbot("model", "propose", project, "--accept", "no-injection", *llm.flags).code == 2
    shell, entity = offer["proposals"]
    assert (shell["text"], shell["backs"]) == ("No member name reaches a shell.", ["R1"])
    assert (entity["worded_by"], entity["backs"]) == ("tmbot", ["R2"])
    assert "is not used" in offer["notes"][0]


def test_on_the_labelled_projects_few_properties_route_most_reports(corpus):
    found = list(rows(corpus))
    routed = sum(row.routed.count for row in found)
    assert routed >= TARGET * sum(row.routed.total for row in found) > 0
    assert sum(row.proposals for row in found) < routed * 2 / 3
    assert not any(row.new_errors for row in found)


def test_a_first_section_of_properties_may_change_why_a_guessed_exclusion_closes():
    policy = (
        "# Security policy\n\n## What types of bugs are vulnerabilities?\n\n"
        "A slow start is not a vulnerability.\n\n"
        "Vulnerabilities must not depend on an attacker's choice of theme. We do not defend against that.\n"
    )
    offer = proposer({"SECURITY.md": policy}, SHELL).offer()
    assert offer.routed.count == 1
    before = read_model(EditedTree(None, {"SECURITY.md": policy.encode()}), "SECURITY.md").closing_claims
    after = offer.edited.model.closing_claims
    assert [claim.text for claim in after] == [claim.text for claim in before]
    assert after[-1].disposition is not before[-1].disposition
