"""Made-up advisories, a small model to replay them against, and GitHub and OSV serving them on loopback."""

import json
import re
from contextlib import contextmanager

from tests.support.github import refusal
from tests.support.server import Reply, serve
from tmbot.base.tree import EditedTree
from tmbot.history.sources import Sources
from tmbot.model.reading import read_model
from tmbot.triage.reading import Match, Reading

REPOSITORY = "https://github.com/example-org/unpacker"

BOUNDS = "- **Bounds**: no archive makes the decoder read or write outside its buffers.\n"
PATHS = "- **Paths**: extracted files stay inside the folder that the caller chose.\n"
SECRECY = "- **Secrecy**: archives are not encrypted, and anyone can list their members.\n"
MODEL = f"""\
# Unpacker threat model

## Scope

Unpacker extracts archives.

## Security properties provided

{BOUNDS}{PATHS}
## Security properties not provided

{SECRECY}"""


def model_of(text=MODEL):
    return read_model(EditedTree(None, {"THREAT_MODEL.md": text.encode()}), "THREAT_MODEL.md")


def flat_report(report_id, body, outcome="vulnerability", **fields):
    return {"id": report_id, "title": "A report", "body": body, "outcome": outcome, **fields}


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def files_of(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


class NamingReader:
    """A claim applies if the report names it, and is an exposure if the report says `maybe-` and its name."""

    name = "naming"
    is_deterministic = True

    def __init__(self):
        self.seen = []

    def read(self, model, reports, *, repeat=0, progress=None):
        self.seen += reports
        return [self._read(model, report.body.split()) for report in reports]

    def _read(self, model, words):
        if "crash-the-reader" in words:
            return Reading(failure="it crashed")
        return Reading(
            tuple(Match(claim, "named") for claim in model.claims if claim.name in words),
            tuple(Match(claim, "named") for claim in model.claims if f"maybe-{claim.name}" in words),
        )


def github_advisory(number, state="published", month="2024-03", **fields):
    ghsa_id = f"GHSA-{number:04}-aaaa-bbbb"
    return {
        "ghsa_id": ghsa_id,
        "cve_id": None,
        "html_url": f"{REPOSITORY}/security/advisories/{ghsa_id}",
        "summary": f"Flaw {number}",
        "description": "The decoder writes past its buffer.",
        "state": state,
        "published_at": f"{month}-10T00:00:00Z" if state in ("published", "withdrawn") else None,
        **fields,
    }


def osv_record(osv_id, *aliases, fixed=None, **fields):
    ranges = [{"type": "GIT", "repo": REPOSITORY, "events": [{"introduced": "0"}, {"fixed": fixed}]}]
    return {
        "id": osv_id,
        "modified": "2024-04-01T00:00:00Z",
        "published": "2024-03-12T00:00:00Z",
        "aliases": list(aliases),
        "details": f"Details from {osv_id.partition('-')[0]}.",
        "affected": [{"ranges": ranges}] if fixed else [],
        **fields,
    }


def cve_record(cve_id, state="PUBLISHED", **cna):
    descriptions = [{"lang": "es", "value": "Un fallo."}, {"lang": "en", "value": "A flaw in the decoder."}]
    return {
        "dataType": "CVE_RECORD",
        "cveMetadata": {"cveId": cve_id, "state": state, "datePublished": "2024-03-11T00:00:00"},
        "containers": {"cna": {"descriptions": descriptions, **cna}},
    }


def issue(number, *labels, reason="not_planned", month="2024-03", **fields):
    return {
        "number": number,
        "title": f"Issue {number}",
        "body": "It is slow.",
        "html_url": f"{REPOSITORY}/issues/{number}",
        "state": "closed",
        "state_reason": reason,
        "labels": [{"name": label} for label in labels],
        "created_at": f"{month}-01T00:00:00Z",
        "closed_at": f"{month}-20T00:00:00Z",
        **fields,
    }


class Databases:
    """The search ignores everything but dates and the list ignores `state`: a fetch must check for itself."""

    def __init__(self, github):
        self.github = github
        self.private = False
        self.advisories, self.issues = [], []
        self.parents = {}
        self.packages = {}  # OSV's records, by (ecosystem, name)
        self.records = []  # those that it gives by id alone
        self.apache = {}  # the security site's CVE records, by committee
        self.feed = []
        self.site_url, self.site_requests = "", []
        self.osv_url, self.osv_requests, self.osv_is_down = "", [], False
        repository = "/repos/{owner}/{repo}"
        github.route("GET", repository)(lambda request, owner, repo: {"private": self.private})
        github.route("GET", repository + "/security-advisories")(self._advisories)
        github.route("GET", repository + "/commits/{ref}")(self._commit)
        github.route("GET", repository + "/issues/{number}")(self._issue)
        github.route("GET", "/search/issues", "issues: read")(self._search)

    def sources(self, **overrides):
        defaults = {
            "github_api_url": self.github.api_url,
            "osv_url": self.osv_url,
            "apache_url": self.site_url,
            "retry": self.github.retry,
        }
        return Sources(**{"repository_url": REPOSITORY, **defaults, **overrides})

    def publish(self, record):
        """OSV indexes each entry by its package, and by the first of its repositories alone."""
        for entry in record["affected"]:
            keys = [("GIT", span["repo"]) for span in entry.get("ranges", [])[:1]]
            keys += [tuple(entry["package"].values())] if "package" in entry else []
            for key in keys:
                self.packages.setdefault(key, []).append(record)

    def answer_as_site(self, request):
        """A project's feed, and the Apache security site: a page for each committee, with its files."""
        self.site_requests.append(request)
        if request.path == "/feed.json":
            return Reply(self.feed)
        _, _, committee, file = request.path.split("/")
        files = {f"{each['cveMetadata']['cveId']}.cve.json": each for each in self.apache.get(committee, [])}
        page = "".join(f'<a href="./{name}">[CVE json]</a>' for name in files).encode()
        return Reply(files[file] if file else page) if files else Reply(b"Not Found", 404)

    def answer_as_osv(self, request):
        self.osv_requests.append(request)
        if self.osv_is_down:
            return Reply(b"down", 503)
        if request.path == "/v1/query":
            package = request.json["package"]
            records = self.packages.get((package["ecosystem"], package["name"]), [])
            live = [record for record in records if "withdrawn" not in record]
            # The first page holds nothing but its token, and each of the others one record.
            page = int(request.json.get("page_token", 0))
            following = {"next_page_token": str(page + 1)} if page < len(live) else {}
            return Reply({**({"vulns": [live[page - 1]]} if page else {}), **following})
        wanted = request.path.removeprefix("/v1/vulns/")
        records = [*self.records, *(record for listed in self.packages.values() for record in listed)]
        if found := [record for record in records if record["id"] == wanted]:
            return Reply(found[0])
        aliases = " ".join(record["id"] for record in records if wanted in record["aliases"])
        return Reply({"code": 5, "message": f"Bug not found. Aliases: {aliases}"}, 404)

    def _advisories(self, request, owner, repo):
        if self.private:
            return refusal(404, "Not Found")
        return self.github.page(request, self.advisories, cursor=True)

    def _commit(self, request, owner, repo, ref):
        if ref not in self.parents:
            return refusal(422, "No commit found for SHA")
        return {"sha": ref, "parents": [{"sha": self.parents[ref]}]}

    def _issue(self, request, owner, repo, number):
        return next(found for found in self.issues if found["number"] == int(number))

    def _search(self, request):
        first, last = re.search(r"closed:(\S+)\.\.(\S+)", request.query["q"]).groups()
        found = [found for found in self.issues if first <= found["closed_at"][:10] <= last]
        return self.github.page(request, found, key="items", incomplete_results=False)


@contextmanager
def serving_databases(github):
    databases = Databases(github)
    with (
        serve(databases.answer_as_osv) as databases.osv_url,
        serve(databases.answer_as_site) as databases.site_url,
    ):
        yield databases
