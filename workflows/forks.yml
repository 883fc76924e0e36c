# Posts the result on pull requests from forks, whose own run has a read-only token.
name: Threat model on forks

on:
  # This job has a write token. It checks out only the default branch, downloads nothing from the
  # first run, and reads the pull request's commits as data that is never checked out or run.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [Threat model]
    types: [completed]

permissions: {}

concurrency:
  group: tmbot-fork-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  check:
    name: Post the result
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.id != github.event.repository.id
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      checks: write # check runs, with their annotations
      statuses: write # the status to require
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # tmbot follows citations through the history
          persist-credentials: false
      - uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
