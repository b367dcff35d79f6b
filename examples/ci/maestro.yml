name: Maestro proofs

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # A pull request replays the proofs that it could have affected.
  changed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no maestro prove --since "origin/$GITHUB_BASE_REF" --junit "$RUNNER_TEMP/proofs.xml"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: proofs
          path: ${{ runner.temp }}/proofs.xml

  # The main branch replays them all, spread over four machines.
  all:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no maestro prove --all --shard ${{ matrix.shard }}/${{ strategy.job-total }}
