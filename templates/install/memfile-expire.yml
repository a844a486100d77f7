# Written by `memfile install github`.
name: memfile expire

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: memfile-expire

env:
  MEMFILE_SOURCE: "%{source}"

jobs:
  expire:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install memfile
        run: pip install "$MEMFILE_SOURCE"
      - name: Make token counts exact
        run: memfile tokenizer
        continue-on-error: true
      - uses: actions/checkout@v5
        with:
          # A run that is started by hand may be started on any branch.
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - name: Keep one pull request up to date
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: memfile/expire
          BOT: 41898282+github-actions[bot]@users.noreply.github.com
        run: |
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          if [ -n "$open" ] && git log --format=%ae "HEAD..origin/$BRANCH" | grep -qvxF "$BOT"; then
            echo "Someone has added commits to pull request $open, so it stays as it is."
            exit 0
          fi

          git config user.name "github-actions[bot]"
          git config user.email "$BOT"
          start=$(git rev-parse HEAD)
          # Three weeks ahead, so that this pull request can wait for two.
          memfile expire --renew-unchanged --within 21 --commit --format markdown \
            > "$RUNNER_TEMP/body.md"
          cat "$RUNNER_TEMP/body.md" >> "${GITHUB_STEP_SUMMARY:-/dev/null}"
          if [ "$(git rev-parse HEAD)" = "$start" ]; then
            [ -z "$open" ] || gh pr close "$open" --comment "Nothing is left to renew or remove."
            exit 0
          fi

          git push --force origin "HEAD:refs/heads/$BRANCH"
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head "$BRANCH" --base "$(git branch --show-current)" \
              --title "Renew and expire memory" --body-file "$RUNNER_TEMP/body.md"
          fi
