# Each week, checks every public repository of this organization, and lists whom to call, and what has changed.
name: Threat model fleet

on:
  schedule:
    - cron: "41 4 * * 1" # GitHub drops some runs that are due on the hour
  workflow_dispatch:

permissions: {}

concurrency:
  group: tmbot-fleet

jobs:
  plan:
    name: Plan the shards
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.tmbot.outputs.matrix }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: tmbot
        uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        with:
          mode: fleet-plan
          fleet-organizations: ${{ github.repository_owner }} # or `fleet-list: repositories.txt`
          # fleet-advisories: advisories # a folder of this repository, with a subfolder for each of the others
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fleet-plan
          path: tmbot-out/plan.json
          if-no-files-found: error
          overwrite: true # for a job that is run again

  run:
    name: Shard ${{ matrix.shard }}
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    strategy:
      fail-fast: false
      max-parallel: 8 # the shards share one token's rate limit
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: fleet-plan
          path: tmbot-out
      - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: tmbot-out/memory
          key: tmbot-fleet-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tmbot-fleet- # any will do: tmbot checks each row against its inputs
      - uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        with:
          mode: fleet-run
          fleet-shard: ${{ matrix.shard }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fleet-shard-${{ matrix.shard }}
          path: tmbot-out/shard-${{ matrix.shard }}.json
          if-no-files-found: error
          overwrite: true

  merge:
    name: Merge the table
    needs: [plan, run]
    if: ${{ !cancelled() && needs.plan.result == 'success' }} # a shard that failed is named in the table
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # for the last table; a cache would not outlast the week
    steps:
      - name: Fetch the last table
        continue-on-error: true # the table is worth having without the comparison
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          runs=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_REF_NAME" --status completed \
            --json databaseId,event --jq '.[] | select(.event == "schedule" or .event == "workflow_dispatch").databaseId')
          for run in $runs; do
            if gh run download "$run" --name table --dir earlier; then break; fi
          done
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: fleet-*
          merge-multiple: true
          path: tmbot-out
      - id: tmbot
        uses: OWNER/tmbot@0000000000000000000000000000000000000000 # a placeholder: pin the release that you use
        with:
          mode: fleet-merge
          fleet-since: earlier/fleet.json
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: table
          path: |
            tmbot-out/fleet.*
            tmbot-out/reports
          overwrite: true
      - if: ${{ !cancelled() && steps.tmbot.outputs.folder }}
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: tmbot-out/memory
          key: tmbot-fleet-${{ github.run_id }}-${{ github.run_attempt }}
