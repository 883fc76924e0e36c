"""Each service as its own documents and source describe it. The records are model-written."""

import json
import socket
from contextlib import suppress
from unittest.mock import Mock

import pytest

from tests.support.advisories import (
    MODEL,
    REPOSITORY,
    cve_record,
    github_advisory,
    osv_record,
    serving_databases,
)
from tests.support.github import TOKEN, Fault, refusal, server_error
from tests.support.server import Reply, serve
from tmbot.base.errors import StageError
from tmbot.base.retry import RetryPolicy
from tmbot.base.tree import EditedTree
from tmbot.history.fetching import fetch_dataset
from tmbot.history.loading import load_dataset
from tmbot.history.manifests import published_packages
from tmbot.history.project import OwnProject
from tmbot.history.services import NothingListedError
from tmbot.history.services.feed import Feed
from tmbot.history.storing import dataset_files

BY_REPOSITORY = ("GIT", REPOSITORY)
OTHER = "https://github.com/elsewhere/zipper"
FIX, RELEASE = "f" * 40, "a" * 40
POM = '<project xmlns="http://maven.apache.org/POM/4.0.0">{}</project>'


@pytest.fixture
def databases(github):
    with serving_databases(github) as databases:
        yield databases


@pytest.fixture
def project(databases, repository, monkeypatch):
    repository.commit({"pyproject.toml": '[project]\nname = "unpacker"\n'})
    repository.git("remote", "add", "origin", REPOSITORY)
    monkeypatch.chdir(repository.path)
    monkeypatch.setenv("GITHUB_API_URL", databases.github.api_url)
    monkeypatch.setenv("TMBOT_OSV_URL", databases.osv_url)
    return repository


def held(dataset):
    return {past.id: past.held for past in dataset.reports}


def in_repositories(*urls, **extras):
    return [
        {
            "ranges": [
                {"type": "GIT", "repo": url, "events": [{"fixed": commit}], **extras} for url, commit in urls
            ]
        }
    ]


def in_packages(*packages):
    return [
        {"package": dict(zip(("ecosystem", "name"), each.split(":", 1), strict=True))} for each in packages
    ]


def apache_record(number, product):
    return cve_record(f"CVE-2099-{number:04}", affected=[{"product": product}])


@pytest.mark.parametrize(
    ("path", "text", "packages"),
    [
        ("pyproject.toml", '[project]\nname = "un-packer"', ["PyPI:un-packer"]),
        ("pyproject.toml", '[tool.poetry]\nname = "unpacker"', ["PyPI:unpacker"]),
        ("setup.cfg", "[metadata]\nname = unpacker", ["PyPI:unpacker"]),
        ("setup.py", "e = Extension(name='fast')\nsetup(name='unpacker')", ["PyPI:unpacker"]),
        ("packages/cli/package.json", '\ufeff{"name": "@org/cli"}', ["npm:@org/cli"]),
        ("composer.json", '{"name": "org/unpacker"}', ["Packagist:org/unpacker"]),
        ("Cargo.toml", '[package]\nname = "unpacker"', ["crates.io:unpacker"]),
        ("go.mod", "// A note\r\nmodule example.org/unpacker/v2\r\n", ["Go:example.org/unpacker/v2"]),
        (
            "core/pom.xml",
            POM.format(
                "<parent><groupId>o.x</groupId><artifactId>p</artifactId></parent><artifactId>core</artifactId>"
            ),
            ["Maven:o.x:core"],
        ),
        ("unpacker.gemspec", "spec.name = 'unpacker'", ["RubyGems:unpacker"]),
        ("src/U.csproj", "<PackageId>Org.Unpacker</PackageId>", ["NuGet:Org.Unpacker"]),
        ("pubspec.yaml", "name: unpacker", ["Pub:unpacker"]),
        ("mix.exs", "[app: :unpacker]", ["Hex:unpacker"]),
        ("package.json", '{"name": "site", "private": true}', []),
        ("Cargo.toml", '[package]\nname = "xtask"\npublish = false', []),
        ("vendor/left-pad/package.json", '{"name": "left-pad"}', []),
        ("examples/app/go.mod", "module app", []),
        ("pom.xml", POM.format("<groupId>${group}</groupId><artifactId>core</artifactId>"), []),
        *(
            (name, "{[ <broken", [])
            for name in ("pom.xml", "package.json", "setup.py", "setup.cfg", "Cargo.toml")
        ),
    ],
)
def test_a_manifest_names_the_package_that_it_publishes(path, text, packages):
    assert list(published_packages(EditedTree(None, {path: text.encode()}))) == packages


def test_an_advisory_filed_by_package_is_found_and_each_source_is_named(databases, project, tmbot):
    databases.publish(osv_record("PYSEC-2013-1", affected=in_packages("PyPI:unpacker")))
    run = tmbot("history", "fetch")
    assert "PYSEC-2013-1" in run.out
    assert "OSV, by package from the manifests (PyPI:unpacker): 1 record." in run.out
    assert "OSV, by repository: 0 records. It cannot know CVEs from before 2016" in run.out
    assert json.loads((project.path / ".tmbot/history/sources.json").read_text())["packages"] == []


def test_a_run_that_fetches_says_what_its_sources_cannot_know(databases, project, tmbot):
    project.write({"THREAT_MODEL.md": MODEL})
    databases.publish(osv_record("PYSEC-2013-1", affected=in_packages("PyPI:unpacker")))
    history = tmbot("run", "--with-history", "--format", "json").json["history"]
    assert [result["id"] for result in history["results"]] == ["PYSEC-2013-1"]
    assert "before 2016" in " ".join(history["notes"])


@pytest.mark.parametrize("why", ["private", "turned off", "another repository"])
def test_no_package_is_inferred(databases, project, tmbot, why):
    databases.private = why == "private"
    databases.publish(osv_record("PYSEC-2013-1", affected=in_packages("PyPI:unpacker")))
    if why == "turned off":
        project.write({".github/tmbot.yml": "history: {infer-packages: false}"})
    tmbot(
        "history", "fetch", "--package", "npm:x", *(["--repo", OTHER] if why == "another repository" else [])
    )
    assert databases.osv_requests
    assert all(b"PyPI" not in request.body for request in databases.osv_requests)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"affected": in_repositories((REPOSITORY, FIX), (OTHER, FIX))}, f"it also names {OTHER}"),
        (
            {"affected": in_repositories((REPOSITORY, FIX), ("https://git.example.org/r/unpacker.git", FIX))},
            "",
        ),
        ({"affected": in_packages("Maven:o.x:core", "npm:zipper")}, "it also names npm:zipper"),
        ({"affected": in_packages("Maven:o.x:core", "Maven:o.x:old", "Maven:org.webjars:unpacker")}, ""),
        (
            {
                "affected": in_packages("Maven:o.x:core", "npm:zipper"),
                "references": [{"type": "PACKAGE", "url": REPOSITORY}],
            },
            "",
        ),
        (
            {"affected": in_packages("Maven:o.x:core"), "references": [{"type": "PACKAGE", "url": OTHER}]},
            f"it is filed under {OTHER}",
        ),
    ],
)
def test_a_record_that_may_be_another_projects_is_held_for_review(databases, fields, reason):
    databases.publish(osv_record("CVE-2099-0001", **fields))
    dataset = fetch_dataset(databases.sources(inferred_packages=("Maven:o.x:core",)))
    stored = EditedTree(
        None, {f"history/{path}": content for path, content in dataset_files(dataset).items()}
    )
    (past,) = load_dataset(stored, "history").reports
    assert (past.held, past.contested) == (reason, bool(reason))


@pytest.mark.parametrize("by", ["its own advisory", "the settings"])
def test_a_held_record_counts_once_the_project_says_that_it_is_its_own(databases, by):
    databases.publish(osv_record("CVE-2099-0001", affected=in_repositories((REPOSITORY, FIX), (OTHER, FIX))))
    known = fetch_dataset(databases.sources())
    assert fetch_dataset(databases.sources(), known=known).reports[0].contested
    databases.advisories = [github_advisory(1, cve_id="CVE-2099-0001")] if by == "its own advisory" else []
    named = ("CVE-2099-0001",) if by == "the settings" else ()
    (past,) = fetch_dataset(databases.sources(advisories=named), known=known).reports
    assert (past.held, past.contested) == ("", False)


def test_fuzzer_findings_are_opt_in_and_those_in_a_dataset_stay(databases):
    databases.packages[BY_REPOSITORY] = [osv_record("OSV-2099-1"), osv_record("OSV-2099-2", "CVE-2099-0002")]
    plain = fetch_dataset(databases.sources())
    assert list(held(plain)) == ["CVE-2099-0002"]
    assert "Left out: 1 fuzzer finding." in plain.notes[0]
    known = fetch_dataset(databases.sources(fuzzer_findings=True))
    databases.packages[BY_REPOSITORY].append(osv_record("OSV-2099-3"))
    assert list(held(fetch_dataset(databases.sources(), known=known))) == ["CVE-2099-0002", "OSV-2099-1"]


@pytest.mark.parametrize(
    ("fields", "commit"),
    [
        ({"affected": in_repositories((OTHER, RELEASE), (REPOSITORY, FIX))}, FIX),
        ({"affected": in_repositories((OTHER, RELEASE))}, ""),
        (
            {
                "affected": in_repositories(
                    (REPOSITORY, RELEASE), database_specific={"versions": [{"fixed": "2"}]}
                )
            },
            "",
        ),
        (
            {
                "affected": in_repositories((REPOSITORY, RELEASE)),
                "references": [{"type": "FIX", "url": f"{REPOSITORY}/commit/{FIX}"}],
            },
            FIX,
        ),
    ],
)
def test_the_fix_commit_is_the_projects_own_and_no_release(databases, fields, commit):
    databases.packages[BY_REPOSITORY] = [osv_record("CVE-2099-0001", **fields)]
    assert fetch_dataset(databases.sources()).reports[0].fix_commit == commit


def test_an_old_flaw_has_the_month_of_its_disclosure(databases):
    databases.packages[BY_REPOSITORY] = [
        osv_record("GO-1-1", database_specific={"nvd_published_at": "2013-07-20T03:37:00Z"})
    ]
    assert fetch_dataset(databases.sources()).reports[0].month == "2013-07"


def test_githubs_refusal_to_list_stops_no_other_source(databases, project, tmbot):
    databases.advisories = [github_advisory(1)]
    tmbot("history", "fetch")
    databases.github.inject(
        Fault(refusal(403, "Resource not accessible by integration")), path="security-advisories"
    )
    databases.publish(osv_record("CVE-2099-0002", fixed=FIX))
    run = tmbot("history", "fetch", "--format", "json")
    assert (run.code, run.json["added"], run.json["removed"]) == (0, ["CVE-2099-0002"], [])
    assert "403" in run.json["sources"][0]["failure"]


@pytest.mark.parametrize(
    "reply",
    [Reply(None), Reply([]), Reply({"vulns": None}), Reply({"vulns": [7]}), Reply(b"<p>"), Reply({}, 403)],
)
@pytest.mark.parametrize("named", [("--package", "npm:thing"), ("--advisory", "CVE-2099-0002")])
def test_nonsense_from_osv_is_its_fault_and_the_rest_is_kept(
    databases, project, tmbot, monkeypatch, reply, named
):
    databases.advisories = [github_advisory(1)]
    with serve(lambda request: reply) as url:
        monkeypatch.setenv("TMBOT_OSV_URL", url)
        run = tmbot("history", "fetch", *named)
    assert run.code == 3
    assert "OSV, by" in run.err
    assert "bug" not in run.err
    assert (project.path / ".tmbot/history/reports/GHSA-0001-aaaa-bbbb.md").is_file()


def test_one_odd_record_of_a_reply_costs_only_itself(databases):
    databases.advisories = [github_advisory(1), github_advisory(2)]
    known = fetch_dataset(databases.sources())
    databases.packages[BY_REPOSITORY] = [
        osv_record("GO-1-1", details=["?"]),
        osv_record("GO-1-2", affected="all"),
    ]
    dataset = fetch_dataset(databases.sources(), known=known)
    assert len(dataset.reports) == 3
    assert "Left out: GO-1-1 cannot be read: `details` must be text, found a list." in dataset.notes


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unpacker", {"CVE-2099-0001": "", "CVE-2099-0002": "it is filed under Apache Unpacker Zip 2"}),
        (
            "incubator-unpacker",
            {"CVE-2099-0001": "", "CVE-2099-0002": "it is filed under Apache Unpacker Zip 2"},
        ),
        ("unpacker-zip2", {"CVE-2099-0002": ""}),
        ("unpacker-rar", {}),
        ("unpackd", {"CVE-2099-0004": "", "CVE-2099-0005": ""}),
        ("newcomer", {}),
    ],
)
def test_an_apache_project_gets_its_own_records_from_the_security_site(databases, name, expected):
    products = (
        "Apache Unpacker",
        "Apache Unpacker Zip 2",
        "Tarball",
        "Unpacking Server",
        "Unpacking Server",
        "Tool",
    )
    records = [apache_record(number, product) for number, product in enumerate(products, 1)]
    databases.apache = {"unpacker": records[:3], "unpackd": records[3:]}
    dataset = fetch_dataset(
        databases.sources(repository_url=f"https://github.com/apache/{name}", token=TOKEN)
    )
    assert held(dataset) == expected
    assert not any(asked.failure for asked in dataset.asked)
    assert all(TOKEN not in str(request.headers) for request in databases.site_requests)


def test_the_apache_site_is_asked_for_no_other_project_and_is_not_counted_on(databases):
    databases.advisories = [github_advisory(1)]
    fetch_dataset(databases.sources())
    assert not databases.site_requests
    with serve(lambda request: Reply(b"down", 503)) as url:
        dataset = fetch_dataset(
            databases.sources(repository_url="https://github.com/apache/x", apache_url=url)
        )
    assert (len(dataset.reports), dataset.incomplete, dataset.unanswered) == (1, "", "")
    assert "503" in dataset.asked[1].failure


@pytest.mark.parametrize(("service", "status"), [("apache_url", 503), ("osv_url", 403)])
def test_having_found_nothing_is_no_result_while_a_source_has_not_answered(databases, service, status):
    with serve(lambda request: Reply(b"no", status)) as url:
        sources = databases.sources(repository_url="https://github.com/apache/x", **{service: url})
        assert f"answered {status}" in fetch_dataset(sources).shortfall


def test_a_github_that_refuses_everything_leaves_the_sources_that_need_no_word_from_it(databases):
    databases.apache = {"unpacker": [apache_record(1, "Apache Unpacker")]}
    databases.github.inject(Fault(refusal(403, "Forbidden")), path="/repos", times=2)
    dataset = fetch_dataset(databases.sources(repository_url="https://github.com/apache/unpacker"))
    assert (list(held(dataset)), databases.osv_requests) == (["CVE-2099-0001"], [])
    assert "not known to be public" in dataset.notes[0]


def test_a_feed_is_read_and_what_it_withdraws_is_removed(databases, project, tmbot, monkeypatch):
    shared = osv_record("OWN-2099-1", affected=in_repositories((REPOSITORY, FIX), (OTHER, FIX)))
    databases.feed = [shared, None, cve_record("CVE-2099-0002")]
    project.write({".github/tmbot.yml": f"history:\n  feeds: {databases.site_url}/feed.json\n"})
    monkeypatch.setenv("TMBOT_FEED_HOSTS", "127.0.0.1")
    first = tmbot("history", "fetch", "--format", "json").json
    assert (sorted(first["added"]), first["held"]) == (["CVE-2099-0002", "OWN-2099-1"], [])
    shared["withdrawn"] = "2024-06-01T00:00:00Z"
    assert tmbot("history", "fetch", "--format", "json").json["removed"] == ["OWN-2099-1"]


@pytest.mark.parametrize("body", [None, {"message": "Hello"}, [1], "text"])
def test_a_feed_of_the_wrong_shape_is_the_feeds_fault(databases, body):
    databases.feed = body
    sources = databases.sources(feeds=(f"{databases.site_url}/feed.json",), feed_hosts=("127.0.0.1",))
    assert "The feed" in fetch_dataset(sources).unanswered


def test_a_feed_on_the_runners_own_network_is_not_asked(databases):
    sources = databases.sources(repository_url="", feeds=(f"{databases.site_url}/feed.json",))
    with pytest.raises(StageError, match="TMBOT_FEED_HOSTS"):
        fetch_dataset(sources)
    assert not databases.site_requests


def asked_by_a_feed(monkeypatch, url, *addresses):
    """Both name resolution and the client are stand-ins, so nothing is connected to."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (each, 0)) for each in addresses])
    client = Mock(**{"get.return_value": []})
    with suppress(StageError):
        list(Feed(url, client, OwnProject(), ("allowed.example",)).advisories())
    return client.get.called


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:100.64.0.1", "::10.0.0.1", "64:ff9b::169.254.0.1", "2002:a00:1::1"),
    ],
)
def test_a_name_with_any_address_that_is_not_public_is_not_asked(monkeypatch, address):
    public = ("1.2.3.4", "2a00::1", "64:ff9b::1.2.3.4")
    assert asked_by_a_feed(monkeypatch, "https://feed.example/all.json", *public)
    assert not asked_by_a_feed(monkeypatch, "https://feed.example/all.json", *public, address)


@pytest.mark.parametrize(
    "url",
    [
        "http://feed.example/",
        "https://feed.example:8443/",
        "https://name@feed.example/",
        "https://inside\\.feed.example/",
        "https://inside\\@allowed.example/",
    ],
)
def test_a_feed_has_a_plain_https_address(monkeypatch, url):
    assert not asked_by_a_feed(monkeypatch, url, "1.2.3.4")


def test_a_feed_gets_no_credentials_and_cannot_redirect(databases, tmp_path, monkeypatch):
    (netrc := tmp_path / "netrc").write_text("default login runner password secret\n")
    monkeypatch.setenv("NETRC", str(netrc))
    requests = []

    def redirect(request):
        requests.append(request)
        return Reply(b"", 302, {"Location": f"{databases.site_url}/feed.json"})

    with serve(redirect) as url:
        dataset = fetch_dataset(databases.sources(feeds=(url,), feed_hosts=("127.0.0.1",), token=TOKEN))
    assert [request.headers["Authorization"] for request in requests] == [None]
    assert ("302" in dataset.unanswered, databases.site_requests) == (True, [])


@pytest.mark.parametrize("down", ["GitHub", "OSV"])
def test_an_outage_is_not_taken_for_a_project_without_advisories(
    databases, project, tmbot, monkeypatch, down
):
    monkeypatch.setattr(RetryPolicy, "call", lambda policy, attempt: attempt())
    project.commit({"THREAT_MODEL.md": MODEL})
    project.commit({"THREAT_MODEL.md": MODEL + "- **Speed**: no bound on time is promised.\n"})
    databases.osv_is_down = down == "OSV"
    fault = server_error() if down == "GitHub" else Fault(refusal(403, "Forbidden"))
    databases.github.inject(fault, path="security-advisories", times=50)
    run = tmbot("run", "--with-history", "--base", "HEAD~", "--format", "json")
    assert run.code == 3
    assert down in run.json["history"]["error"]
    with pytest.raises(StageError, match="could not be asked") as raised:
        fetch_dataset(databases.sources())
    assert not isinstance(raised.value, NothingListedError)


def test_a_withdrawal_is_seen_though_another_source_is_down(databases):
    databases.publish(record := osv_record("CVE-2099-0001", fixed=FIX))
    known = fetch_dataset(databases.sources())
    record["withdrawn"] = "2024-06-01T00:00:00Z"
    with serve(lambda request: Reply(b"down", 503)) as url:
        dataset = fetch_dataset(databases.sources(feeds=(url,), feed_hosts=("127.0.0.1",)), known=known)
    assert (dataset.reports, "503" in dataset.shortfall) == ((), True)
