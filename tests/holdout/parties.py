"""The made-up parties to a holdout, and the commands that they run."""

import json
import shlex
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path

import cramjam
from sigstore import dsse, oidc
from sigstore.models import ClientTrustConfig
from sigstore.sign import SigningContext

from tests.holdout.examples import digest_of_file, save
from tests.support.server import Reply
from tests.support.sigstore.server import FakeSigstore, Job

ORIGIN = "https://github.com/made-up-example/examplezip"
LABELLER = Job("made-up-reviewers/labels", "made-up-reviewers/labels/.github/workflows/attest.yml")
PREDICTOR = Job("made-up-tool/predictions", "made-up-tool/predictions/.github/workflows/attest.yml")
# Right about three of the example's reports. It closes the off-by-one, which is real.
TRIAGER = shlex.join(
    [
        "sh",
        "-c",
        """case "$(cat)" in Heap*) echo VALID;; Small*) echo BY-DESIGN: property-disclaimed;;
        *) echo OUT-OF-MODEL: unsupported-component;; esac""",
    ]
)


@dataclass
class Holdout:
    """Two files, and the commands that sign and evaluate them."""

    tmbot: object
    sigstore: FakeSigstore
    labels: Path
    predictions: Path
    rekor: int = 1
    timestamps: bool = True

    @property
    def root(self):
        return save(self.labels.with_name("root.json"), self.sigstore.trusted_root)

    @property
    def config(self):
        path = self.labels.with_name("config.json")
        path.write_text(self.sigstore.trust_config(self.rekor, self.timestamps))
        return path

    def attest(self, file, job, *flags):
        self.sigstore.job = job
        return self.tmbot("holdout", "attest", file, "--trust-config", self.config, *flags)

    def sign(self, file, job, *flags, then_wait=5):
        bundle = self._new_bundle()
        run = self.attest(file, job, "--bundle", bundle, *flags)
        assert run.code == 0, run.err
        self.sigstore.wait(then_wait)
        return bundle

    def _new_bundle(self):
        folder = self.labels.parent
        return folder / f"bundle-{len(list(folder.iterdir()))}.json"

    def sign_labels(self, job=LABELLER, **options):
        return self.sign(self.labels, job, **options)

    def sign_predictions(self, job=PREDICTOR, **options):
        return self.sign(self.predictions, job, "--labels", self.labels, **options)

    def evaluate(self, of_labels=(), of_predictions=(), *flags, labeller=LABELLER, predictor=PREDICTOR):
        words = [self.labels, self.predictions, "--trusted-root", self.root, "--format", "json"]
        for role, job, bundles in (
            ("labels", labeller, of_labels),
            ("predictions", predictor, of_predictions),
        ):
            words += [f"--{role}-attestation-repo", job.repository]
            words += [f"--{role}-signer-workflow", f"https://github.com/{job.workflow}"]
            words += [word for bundle in bundles for word in (f"--{role}-bundle", bundle)]
        return self.tmbot("holdout", "evaluate", *words, *flags)

    def sign_and_evaluate(self):
        return self.evaluate([self.sign_labels()], [self.sign_predictions()])

    def sign_as_another_tool(self, file, job, predicate_type, predicate):
        """The statement that actions/attest makes: any predicate, and the file under its own name."""
        self.sigstore.job = job
        digest = dsse.DigestSet({"sha256": digest_of_file(file).removeprefix("sha256:")})
        statement = dsse.StatementBuilder(
            [dsse.Subject(name=file.name, digest=digest)], predicate_type, predicate
        )
        context = SigningContext.from_trust_config(ClientTrustConfig.from_json(self.config.read_text()))
        with context.signer(oidc.IdentityToken(oidc.detect_credential())) as signer:
            bundle = json.loads(signer.sign_dsse(statement.build()).to_json())
        self.sigstore.wait(5)
        return save(self._new_bundle(), bundle)


def serve_attestations(github, inline=True):
    """GitHub's store. Without `inline` it lists only links to compressed bundles. Returns what is stored."""
    stored = []

    @github.route("POST", "/repos/{owner}/{repo}/attestations", needs="attestations: write")
    def store(request, owner, repo):
        stored.append((f"{owner}/{repo}", request.json["bundle"]))
        return Reply({"id": len(stored)}, 201)

    @github.route("GET", "/repos/{owner}/{repo}/attestations/{subject_digest}")
    def listing(request, owner, repo, subject_digest):
        found = [
            {"bundle": bundle} if inline else {"bundle_url": f"{github.url}/blobs/{index}"}
            for index, (repository, bundle) in enumerate(stored)
            if repository == f"{owner}/{repo}" and subject_digest == f"sha256:{subject_of(bundle)}"
        ]
        return Reply({"attestations": found}) if found else Reply({"message": "Not Found"}, 404)

    def blob(request):
        if not request.path.startswith("/blobs/"):
            return None
        if "Authorization" in request.headers:
            return Reply(b"the token was sent to another host", 400)
        _, bundle = stored[int(request.path.rpartition("/")[2])]
        return Reply(bytes(cramjam.snappy.compress_raw(json.dumps(bundle).encode())))

    github.elsewhere = blob
    return stored


def statement_in(bundle):
    return json.loads(b64decode(bundle["dsseEnvelope"]["payload"]))


def subject_of(bundle):
    return statement_in(bundle)["subject"][0]["digest"]["sha256"]
