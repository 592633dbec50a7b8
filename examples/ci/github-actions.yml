# Copy this to .github/workflows/ in a game's repository, and write cobkit's git URL in the place of COBKIT_GIT_URL.
name: Unit scripts

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  scripts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: pipx install "git+COBKIT_GIT_URL"
      - name: Check the game
        run: cobkit check --sarif cobkit.sarif
      - name: Show the findings beside their lines
        if: ${{ !cancelled() }}
        # This needs code scanning, which a private repository may lack.
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cobkit.sarif
