# Copy this file to .github/workflows/ in your bot's repository, and set BOT below.
name: Compare

on: pull_request

permissions:
  contents: read

env:
  BOT: mybot.py

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # GitHub checks out the pull request merged into its base branch, so HEAD^ is that branch.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - name: Install the arena and the bot's packages
        run: python -m pip install -r requirements.txt
      - name: Check that the bot is no worse than before
        run: >
          arena compare "$BOT" "git:HEAD^:$BOT"
          --elo0 -10 --elo1 0 --require-better --duration 20m --out comparison
      - name: Keep the matches of a comparison that failed
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: comparison
          path: comparison
