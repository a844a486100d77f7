# Written by `memfile install github`.
name: memfile

on:
  pull_request:
  merge_group:

permissions:
  contents: read

env:
  MEMFILE_SOURCE: "%{source}"

jobs:
  memory:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Before the checkout, so that no file of the pull request has a say in what is installed.
      - name: Install memfile
        run: pip install "$MEMFILE_SOURCE"
      - name: Make token counts exact
        run: memfile tokenizer
        continue-on-error: true
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Lint
        run: memfile lint --format github
      - name: Review
        if: ${{ !cancelled() }}
        env:
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          base=${QUEUE_BASE:-origin/$GITHUB_BASE_REF}
          memfile review --base "$base" --fail-on violation --format github
