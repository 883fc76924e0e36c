# Checks the threat model on pull requests, in the merge queue and on the default branch.
name: Threat model

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main, master]

permissions: {}

concurrency:
  group: tmbot-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Check the threat model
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
      - id: tmbot
        uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: tmbot # report.html, the badge and the scorecard
          path: ${{ steps.tmbot.outputs.folder }}
          overwrite: true # for a job that is run again
