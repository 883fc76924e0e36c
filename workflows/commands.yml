# Answers /tmbot commands in comments. `/tmbot help` lists them.
name: Threat model commands

on:
  # Anyone can start this job. It checks out only the default branch, and tmbot asks the API whether
  # the comment's author has write permission before it does anything else.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]

permissions: {}

# One group for each comment, because a shared group would drop a command that is waiting.
concurrency:
  group: tmbot-command-${{ github.event.comment.id }}

jobs:
  command:
    name: Answer the command
    if: contains(github.event.comment.body, '/tmbot') && github.event.comment.user.type != 'Bot'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      checks: write # check runs, for /tmbot recheck
      statuses: write # the status to require
      issues: write # answers and reactions on issues
      pull-requests: write # answers and reactions on pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # tmbot follows citations through the history
          persist-credentials: false
      - uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
