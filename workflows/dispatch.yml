# Runs tmbot by hand: on a ref, on a pull request or on another public repository.
name: Threat model by hand

on:
  workflow_dispatch:
    inputs:
      mode:
        description: What to do
        type: choice
        options: [check, replay, draft]
      ref:
        description: A branch, tag or full commit id
      pull-request:
        description: The number of a pull request
      repository:
        description: Another public repository, as OWNER/NAME

permissions: {}

concurrency:
  group: tmbot-dispatch-${{ github.ref }}-${{ inputs.mode }}-${{ inputs.repository }}-${{ inputs.ref }}-${{ inputs.pull-request }}

jobs:
  run:
    name: Run tmbot
    if: inputs.mode != 'draft'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      checks: write # check runs, with their annotations
      statuses: write # the status to require
      issues: write # the tracking issue of a replay
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # tmbot follows citations through the history
          persist-credentials: false
      - id: tmbot
        uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        with:
          mode: ${{ inputs.mode }}
          ref: ${{ inputs.ref }}
          pull-request: ${{ inputs.pull-request }}
          repository: ${{ inputs.repository }}
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: tmbot
          path: ${{ steps.tmbot.outputs.folder }}

  # A job of its own, so that only drafting may write to the repository.
  draft:
    name: Draft a model
    if: inputs.mode == 'draft'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # the branch of the draft
      pull-requests: write # its pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # tmbot follows citations through the history
          persist-credentials: false
      - id: tmbot
        uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        with:
          mode: ${{ inputs.mode }}
          ref: ${{ inputs.ref }}
          pull-request: ${{ inputs.pull-request }}
          repository: ${{ inputs.repository }}
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: tmbot
          path: ${{ steps.tmbot.outputs.folder }}
