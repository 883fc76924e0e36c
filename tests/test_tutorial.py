import shutil

from tests.support.github_project import MAINTAINER
from tests.support.github_runner import Workflow
from tests.support.repository import FIXTURES, PROJECT, Repository
from tests.support.transcripts import follow, transcripts_in

MODEL = "threat-model.md"


def test_the_tutorial_ends_in_a_pull_request_that_is_blocked_until_it_is_accepted(
    github, tmp_path, monkeypatch
):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    shutil.copytree(FIXTURES / "pastebox", tmp_path / "fixtures/pastebox")
    follow("".join(transcripts_in((PROJECT / "docs/tutorial.md").read_text("utf-8"))), tmp_path, "-e")

    demo = Repository(tmp_path / "demo")
    weakened = (demo.path / MODEL).read_text("utf-8")
    demo.git("switch", "--quiet", "main")
    files = {name: (demo.path / name).read_bytes() for name in demo.git("ls-files").splitlines()}
    workflow = Workflow(github, tmp_path, files)

    def status_after(model):
        head = workflow.push({MODEL: model})
        workflow.pull_request()
        return workflow.project.merge_box(head)["tmbot/result"]

    assert status_after(files[MODEL].replace(b"an untrusted source", b"an untrusted\n  source")) == "success"
    assert status_after(weakened) == "failure"
    workflow.project.add_label("tmbot-accept", MAINTAINER, workflow.now + 1)
    workflow.pull_request("labeled", "tmbot-accept")
    assert workflow.project.statuses[-1][1]["state"] == "success"
