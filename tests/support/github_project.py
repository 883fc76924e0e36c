"""One repository on the loopback GitHub: its comments, check runs, issues and pull requests.

The limits that GitHub enforces beyond its OpenAPI description are enforced here, with a 422.
"""

from datetime import UTC, datetime
from itertools import count

from tests.support.github import refusal
from tests.support.server import Reply
from tmbot.github.repository import Repository

NAME = Repository("example", "widget")
REPOSITORY_ID, FORK_ID = 1, 2
BOT, MAINTAINER, OUTSIDER = "github-actions[bot]", "example-maintainer", "example-outsider"
ROOT = "/repos/{owner}/{repo}"


def account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class Project:
    def __init__(self, github):
        self.github = github
        self.login = BOT  # whose token it is
        self.roles = {MAINTAINER: "write", OUTSIDER: "read"}
        self.comments = []
        self.reactions = set()
        self.check_runs = []
        self.statuses = []
        self.suites = {}  # by commit: one for each run of the workflow, oldest first
        self.has_issues = True
        self.annotations = {}  # by the id of their check run
        self.issues = {}
        self.pulls = {}
        self.events = {}  # by issue number
        self.advisories = []
        self._ids = count(100)
        for method, path, needs, handler in (
            ("GET", "/issues/{number}/comments", "", self._list_comments),
            ("POST", "/issues/{number}/comments", "pull-requests: write", self._create_comment),
            ("PATCH", "/issues/comments/{key}", "pull-requests: write", self._edit_comment),
            ("DELETE", "/issues/comments/{key}", "pull-requests: write", self._delete_comment),
            ("POST", "/issues/comments/{key}/reactions", "pull-requests: write", self._react),
            ("GET", "/commits/{commit}/check-runs", "", self._list_checks),
            ("POST", "/check-runs", "checks: write", self._create_check),
            ("GET", "/check-runs/{key}", "", self._get_check),
            ("PATCH", "/check-runs/{key}", "checks: write", self._update_check),
            ("POST", "/statuses/{commit}", "statuses: write", self._create_status),
            ("GET", "/issues", "", self._list_issues),
            ("POST", "/issues", "issues: write", self._create_issue),
            ("PATCH", "/issues/{number}", "issues: write", self._update_issue),
            ("GET", "/issues/{number}/events", "", self._list_events),
            ("GET", "", "", lambda request: {"private": False, "has_issues": self.has_issues}),
            (
                "GET",
                "/security-advisories",
                "",
                lambda request: github.page(request, self.advisories, cursor=True),
            ),
            ("GET", "/pulls", "", self._list_pulls),
            ("GET", "/pulls/{number}", "", self._get_pull),
            ("GET", "/collaborators/{login}/permission", "", self._permission),
        ):
            self.route(method, path, handler, needs)
        github.route("GET", "/search/issues")(lambda request: github.page(request, [], key="items"))
        github.route("POST", "/graphql")(lambda request: {"data": {"viewer": {"login": self.login}}})

    def route(self, method, path, handler, needs=""):
        @self.github.route(method, ROOT + path, needs)
        def answer(request, owner, repo, **parts):
            return handler(request, **parts) if f"{owner}/{repo}" == str(NAME) else refusal(404, "Not Found")

    def url(self, path):
        return f"{self.github.url}/{NAME}/{path}"

    def add_pull(self, head, base, *, number=7, branch="topic", fork=False):
        source = {
            "id": FORK_ID if fork else REPOSITORY_ID,
            "owner": account(OUTSIDER if fork else NAME.owner),
        }
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "html_url": self.url(f"pull/{number}"),
            "labels": [],
            "head": {"sha": head, "ref": branch, "repo": source},
            "base": {"sha": base, "ref": "main", "repo": {"id": REPOSITORY_ID}},
        }
        return self.pulls[number]

    def add_comment(self, body, login, number=7, seconds=0):
        key = next(self._ids)
        self.comments.append(
            {
                "id": key,
                "body": body,
                "user": account(login),
                **dict.fromkeys(("created_at", "updated_at"), _time(seconds)),
                "html_url": self.url(f"issues/{number}#issuecomment-{key}"),
                "issue_url": f"{self.github.api_url}{NAME.path}/issues/{number}",
            }
        )
        return self.comments[-1]

    def add_issue(self, title, body, login):
        number = next(self._ids)
        issue = {"number": number, "title": title, "body": body, "state": "open", "user": account(login)}
        self.issues[number] = issue | {"html_url": self.url(f"issues/{number}")}
        return self.issues[number]

    def add_advisory(self, title, body):
        name = f"GHSA-xxxx-xxxx-xxx{'23456789'[len(self.advisories)]}"
        self.advisories.append(
            {
                "ghsa_id": name,
                "html_url": self.url(f"security/advisories/{name}"),
                "state": "published",
                "summary": title,
                "description": body,
                "published_at": "2024-05-01T00:00:00Z",
            }
        )
        return name

    def add_label(self, name, login, seconds, number=7):
        self.pulls[number]["labels"] = [{"name": name}]
        time = _time(seconds)
        event = {"event": "labeled", "actor": account(login), "label": {"name": name}, "created_at": time}
        self.events.setdefault(number, []).append(event)

    @property
    def own_comments(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == self.login]

    @property
    def checks(self):
        """The newest check run of each name, which is the one that GitHub shows."""
        return {run["name"]: run for run in self.check_runs}

    def start_suite(self, commit):
        self.suites.setdefault(commit, []).append(next(self._ids))

    def merge_box(self, commit):
        """What a required name counts as. Of a workflow's suites only the newest is shown."""
        newest = self.suites.get(commit, [0])[-1]
        runs = (run for run in self.check_runs if run["head_sha"] == commit)
        shown = {run["name"]: run["conclusion"] for run in runs if run["check_suite"]["id"] == newest}
        return shown | {status["context"]: status["state"] for at, status in self.statuses if at == commit}

    def _list_comments(self, request, number):
        return self.github.page(request, [c for c in self.comments if c["issue_url"].endswith(f"/{number}")])

    def _create_comment(self, request, number):
        return _too_long(request) or Reply(self.add_comment(request.json["body"], self.login, number), 201)

    def _edit_comment(self, request, key):
        if not (comment := _with_id(self.comments, key)):
            return refusal(404, "Not Found")
        return _too_long(request) or comment.update(request.json) or comment

    def _delete_comment(self, request, key):
        if not (comment := _with_id(self.comments, key)):
            return refusal(404, "Not Found")
        self.comments.remove(comment)
        return Reply(b"", 204)

    def _react(self, request, key):
        self.reactions.add((int(key), request.json["content"]))
        return Reply(request.json, 201)

    def _list_checks(self, request, commit):
        wanted = (commit, request.query["check_name"])
        runs = [run for run in reversed(self.check_runs) if (run["head_sha"], run["name"]) == wanted]
        return self.github.page(
            request, runs if request.query.get("filter") == "all" else runs[:1], key="check_runs"
        )

    def _create_check(self, request):
        run = {"id": next(self._ids), "status": "queued", **request.json}
        run["check_suite"] = {"id": self.suites.get(run["head_sha"], [0])[0]}  # always the oldest
        if (run["status"] == "completed") != ("conclusion" in run):
            return refusal(422, "A completed check run needs a conclusion")
        if refused := self._set_output(run, run["output"]):
            return refused
        self.check_runs.append(run)
        return Reply(run, 201)

    def _create_status(self, request, commit):
        description = request.json["description"]
        if len(description) > 140 or max(description) > "\uffff":
            return refusal(422, "Validation Failed")
        self.statuses.append((commit, request.json))
        return Reply(request.json, 201)

    def _get_check(self, request, key):
        return _with_id(self.check_runs, key)

    def _update_check(self, request, key):
        run = _with_id(self.check_runs, key)
        return self._set_output(run, request.json["output"]) or run

    def _set_output(self, run, output):
        added = output.pop("annotations", [])
        if len(added) > 50 or len(output["summary"].encode()) > 65_535 or not all(map(_is_annotation, added)):
            return refusal(422, "Validation Failed")
        self.annotations.setdefault(run["id"], []).extend(added)
        run["output"] = output | {"annotations_count": len(self.annotations[run["id"]])}
        return None

    def _list_issues(self, request):
        issues = [
            issue
            for issue in reversed(self.issues.values())
            if request.query.get("state", "open") in ("all", issue["state"])
            and request.query.get("creator") in (None, issue["user"]["login"])
        ]
        return self.github.page(request, issues)

    def _create_issue(self, request):
        if not self.has_issues:
            return refusal(410, "Issues has been disabled in this repository.")
        return _too_long(request) or Reply(self.add_issue(**request.json, login=self.login), 201)

    def _update_issue(self, request, number):
        issue = self.issues[int(number)]
        return _too_long(request) or issue.update(request.json) or issue

    def _list_events(self, request, number):
        return self.github.page(request, self.events.get(int(number), []))

    def _list_pulls(self, request):
        def matches(pull):
            head = f"{pull['head']['repo']['owner']['login']}:{pull['head']['ref']}"
            return (pull["state"], head) == (request.query["state"], request.query["head"])

        return self.github.page(request, list(filter(matches, self.pulls.values())))

    def _get_pull(self, request, number):
        return self.pulls.get(int(number)) or refusal(404, "Not Found")

    def _permission(self, request, login):
        return {"permission": self.roles[login]} if login in self.roles else refusal(404, "Not a user")


def _time(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _with_id(items, key):
    return next((item for item in items if item["id"] == int(key)), None)


def _too_long(request):
    if len(request.json.get("body", "")) > 65_536:
        return refusal(422, "Body is too long (maximum is 65536 characters)")
    return None


def _is_annotation(annotation):
    return (
        1 <= annotation["start_line"] <= annotation["end_line"]
        and annotation["annotation_level"] in ("notice", "warning", "failure")
        and len(annotation["title"]) <= 255
        and 0 < len(annotation["message"].encode()) <= 64 * 1024
        and max(annotation["title"] + annotation["message"]) <= "\uffff"
    )
