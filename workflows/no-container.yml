# pull-request.yml for where third-party actions are barred. Use one or the other. It runs the same code
# with no container. `tmbot init --no-container` writes any of the workflows in this way.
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
      - name: Install tmbot
        env:
          TMBOT: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        shell: bash
        working-directory: ${{ runner.temp }}
        # git holds tmbot to the commit's id, and that commit holds each library to its SHA-256.
        run: |
          git init --quiet tmbot
          cd tmbot
          git fetch --quiet --depth 1 "$GITHUB_SERVER_URL/${TMBOT%@*}.git" "${TMBOT#*@}"
          git checkout --quiet --detach "${TMBOT#*@}"
          checked=(--quiet --require-hashes --no-deps --only-binary :all:)
          python3 -I -m pip install "${checked[@]}" --target .uv --requirement requirements-installer.txt
          python3 -I -m venv --without-pip .venv
          .uv/bin/uv pip install "${checked[@]}" --python .venv --requirement requirements.txt
          pwd > "$(echo .venv/lib/python*/site-packages)/tmbot.pth"
      - id: tmbot
        env: # each input of the action is INPUT_ and its name in capitals
          INPUT_GITHUB-TOKEN: ${{ github.token }}
        shell: bash # sh drops a name that has a hyphen
        run: exec "$RUNNER_TEMP/tmbot/.venv/bin/python" -I "$RUNNER_TEMP/tmbot/entrypoint"
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: tmbot # report.html, the badge and the scorecard
          path: ${{ steps.tmbot.outputs.folder }}
          overwrite: true # for a job that is run again
