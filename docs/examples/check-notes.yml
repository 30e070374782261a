# Copy this to .github/workflows/ in the repository that holds your notes, and fill in BETAHAT.
name: Check the notes
on: [push, pull_request]
permissions:
  contents: read
env:
  BETAHAT: git+URL-OF-BETAHAT@COMMIT
jobs:
  betahat:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$BETAHAT"
      - run: betahat check . --format github -o "$RUNNER_TEMP/report.html"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: betahat-report
          path: ${{ runner.temp }}/report.html
