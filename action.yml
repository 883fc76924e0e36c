name: tmbot
description: CI for a threat model. Validates it, shows its gaps and replays your real advisories against it.
branding:
  icon: shield
  color: blue

inputs:
  github-token:
    description: The token for reading the repository and posting results.
    default: ${{ github.token }}
  mode:
    description: "What to do: `check`, `command`, `replay`, `draft`, `attest`, `holdout`, `fleet-plan`, `fleet-run` or `fleet-merge`. With `auto` the event decides."
    default: auto
  model:
    description: The model's path. If empty, the settings name it or tmbot finds it.
  name:
    description: Names the comment, check runs, status and tracking issue. Give each job its own.
    default: tmbot
  history:
    description: "`auto` replays past advisories if there are any, `required` fails without them, and `off` skips the stage."
    default: auto
  history-path:
    description: The dataset's path. If empty, the settings', or `.tmbot/history`.
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  checks:
    description: Whether to create check runs and set the commit status. Without them, findings are annotated from the log.
    default: "true"
  accept-label:
    description: The label with which a maintainer accepts a change that fails or needs review.
    default: tmbot-accept
  out:
    description: The workspace's folder for the scorecard and reports.
    default: tmbot-out
  ref:
    description: A branch, tag or full commit id to check instead of the event's.
  pull-request:
    description: The number of a pull request to check instead of the event's.
  repository:
    description: Another public repository to check, as `OWNER/NAME`. Nothing is posted to it.
  dataset-pull-request:
    description: Whether the mode `replay` opens a pull request with the refreshed dataset.
    default: "false"
  tracking-issue:
    description: Whether the mode `replay` keeps an issue. Without one, its list goes to the step summary.
    default: "true"
  generator:
    description: "What writes the model in the mode `draft`: `survey`, `llm` or `command`."
    default: survey
  generator-command:
    description: The generator's command line. It runs inside the container.
  triager:
    description: "What reads the reports: `builtin`, `llm` or `command`."
    default: builtin
  triage-command:
    description: The program of the command reader, with its arguments. It runs inside the action's container.
  triage-timeout:
    description: The seconds that one LLM call or one run of the command may take.
    default: "300"
  judge:
    description: Whether the LLM also grades the threat model. With no `llm-model` or key, that is not measured.
    default: "false"
  llm-model:
    description: The LLM to ask.
  llm-provider:
    description: "The protocol of its endpoint: `openai`, `openai-responses` or `anthropic`."
    default: openai
  llm-endpoint:
    description: The server to ask. If empty, the provider's own.
  llm-key:
    description: The key for that server, from a secret.
  llm-budget:
    description: The most tokens that all the calls of a run may use.
    default: "5000000"
  llm-context:
    description: The size of the LLM's context, in tokens.
    default: "32000"
  llm-reply-tokens:
    description: The most tokens that one answer may take, thinking included. If empty, a share of the context.
  llm-effort:
    description: How hard the LLM thinks, such as `low` or `high`. If empty, its own default.
  llm-workspace:
    description: The workspace, for an Anthropic key that has several.
  llm-cache:
    description: A folder of the workspace that keeps answers, for actions/cache. If empty, none are kept.
  holdout-labels:
    description: The path of a holdout's labels, for the modes `attest` and `holdout`.
  holdout-predictions:
    description: The path of its predictions. The mode `attest` signs these if given, and otherwise the labels.
  store-attestation:
    description: Whether the mode `attest` stores the bundle with GitHub.
    default: "true"
  allow-private-repository:
    description: Whether the mode `attest` may name a private repository in the public log.
    default: "false"
  labels-attestation-repo:
    description: The repository that must have signed the labels, as `OWNER/NAME`.
  labels-signer-workflow:
    description: The URL of the workflow that must have signed them.
  labels-bundle:
    description: The path of their bundle. If empty, it is fetched from GitHub.
  predictions-attestation-repo:
    description: The repository that must have signed the predictions, as `OWNER/NAME`.
  predictions-signer-workflow:
    description: The URL of the workflow that must have signed them.
  predictions-bundle:
    description: The path of their bundle. If empty, it is fetched from GitHub.
  oidc-issuer:
    description: An enterprise's own issuer of the signers' identities. If empty, GitHub's.
  sigstore-trust-config:
    description: The config file of a Sigstore instance to sign with. If empty, the public one.
  sigstore-trusted-root:
    description: The path of a Sigstore trust root to verify with. If empty, the public one.
  fleet-organizations:
    description: The organizations whose repositories the mode `fleet-plan` takes, separated by spaces.
  fleet-list:
    description: The path of a list of further repositories for it, one on each line.
  fleet-include:
    description: What else it takes, of `archived`, `forks` and `private`. Only a private repository may include `private`.
  fleet-advisories:
    description: A folder with a history for each repository, in the subfolder of its name.
  fleet-shards:
    description: How many shards it makes, up to 256. If empty, one for each 50 repositories.
  fleet-shard:
    description: The shard that the mode `fleet-run` runs. If empty, all of them.
  fleet-since:
    description: The `fleet.json` of an earlier run, for the mode `fleet-merge` to compare with.

outputs:
  outcome:
    description: "`pass`, `fail`, `not-measured` or `error`, as in the scorecard."
  ok:
    description: "`true` unless the model failed or could not be checked. An accepted change is `true`."
  accepted:
    description: "`true` if a maintainer has accepted the change."
  errors:
    description: The number of errors. On a pull request, of new ones.
  warnings:
    description: The number of warnings. On a pull request, of new ones.
  misses:
    description: The number of real vulnerabilities wrongly closed. On a pull request, of new ones.
  catch-rate:
    description: The share of real vulnerabilities kept open, from 0 to 1. Empty if not measured.
  backed-rate:
    description: The share of real vulnerabilities that a property backs. Empty if not measured.
  cry-wolf-rate:
    description: The share of rejected reports called valid. Empty if not measured.
  folder:
    description: The folder that holds the files of the run. Empty if there is no scorecard.
  scorecard:
    description: The JSON scorecard's path.
  report:
    description: The Markdown report's path.
  sarif:
    description: The SARIF file's path.
  comment-url:
    description: The comment's address, if any.
  issue-url:
    description: The open tracking issue's address.
  pull-request-url:
    description: The address of the pull request that tmbot opened or updated.
  bundle:
    description: The path of the Sigstore bundle that the mode `attest` wrote.
  headline-eligible:
    description: Whether the supported class of the holdout that was evaluated may be quoted.
  matrix:
    description: The shards that the mode `fleet-plan` made, as JSON for `strategy.matrix`.

runs:
  using: docker
  image: Dockerfile
