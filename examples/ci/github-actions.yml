# Copy this to .github/workflows/ in a game's repository, and set the variable COBKIT_REPOSITORY to cobkit's git URL.
name: Unit scripts

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  scripts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "git+${{ vars.COBKIT_REPOSITORY }}"
      - name: Binaries match their sources
        run: cobkit build --check
      - name: Lint
        if: ${{ !cancelled() }}
        run: cobkit lint --ci --ignore info > lint.sarif
      - name: Show the findings beside their lines
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: lint.sarif
