import os
from dataclasses import dataclass
from json import loads
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repository import Repository
from tmbot.cli.main import main

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("fuzz", settings.get_profile("quick"), derandomize=False, max_examples=20_000)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's tokens, cache or git settings, or the runner that it runs on."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "INPUT_", "ACTIONS_", "OPENAI_", "ANTHROPIC_", "TMBOT_LLM_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("TMBOT_DEBUG", "1")
    monkeypatch.setenv("TMBOT_OSV_URL", "off")
    monkeypatch.setenv("TMBOT_APACHE_URL", "off")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real models, histories and records, which is not part of this repository."""
    if not os.environ.get("TMBOT_CORPUS"):
        pytest.skip("TMBOT_CORPUS does not name the folder of real data")
    return Path(os.environ["TMBOT_CORPUS"]).resolve()


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "repository")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def tmbot(capsys):
    """Runs the command line in this process: `tmbot("check", folder).code`."""

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Run(code, *capsys.readouterr())

    return run


@pytest.fixture
def github(monkeypatch):
    """GitHub's API on loopback, which GITHUB_API_URL names. See tests/support/github.py."""
    from tests.support.github import fake_github

    with fake_github() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.api_url)
        yield server
