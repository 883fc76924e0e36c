import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.repository import PROJECT

PINNED = f"registry.example.invalid/owner/tmbot@sha256:{'ab' * 32}"


@pytest.mark.parametrize(
    ("image", "code", "expected"),
    [(PINNED, 0, f"docker://{PINNED}"), ("owner/tmbot:latest", 2, "Dockerfile")],
)
def test_a_release_pins_the_image_by_digest_alone(tmp_path, image, code, expected):
    shutil.copy(PROJECT / "action.yml", tmp_path)
    done = subprocess.run(
        [PROJECT / "scripts/pin-image", image], cwd=tmp_path, capture_output=True, check=False
    )
    assert (done.returncode, yaml.safe_load((tmp_path / "action.yml").read_text())["runs"]["image"]) == (
        code,
        expected,
    )


def test_the_image_pins_every_dependency():
    lines = (PROJECT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split()[0].split("==") for line in lines if "==" in line and not line.startswith(" "))
    for text in tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]:
        wanted = Requirement(text)
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier, "run `make lock`"


def test_a_branch_holds_the_workflow_files_until_the_tag_is_pushed():
    jobs = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())["jobs"]
    branch, last = "refs/heads/hold/$GITHUB_REF_NAME", jobs["publish"]["steps"][-1]["run"]
    assert "needs" not in jobs["hold"]
    assert branch in jobs["hold"]["steps"][0]["run"]
    assert "hold" in jobs["publish"]["needs"]
    assert last.index("HEAD:refs/tags/") < last.index(f'--delete "{branch}"')
