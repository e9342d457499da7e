name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian, whose chromium package is the browser itself and not a snap.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends python3-venv
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  oldest-rust:
    runs-on: ubuntu-latest
    container: rust:1.89-bookworm
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: cargo check --locked -p protocol-bench
