name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: stable}
      - uses: actions/setup-node@v4
        with: {node-version: 22}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: stable}
      - name: Confinement and orphans
        run: |
          go test -count=1 -v ./internal/proc ./e2e/confine
          go test -count=1 -v ./e2e/faults -run 'BackgroundWork|NothingOutlives|DeadPawlsAgents|Asleep|Awake'
      # Tests skip the programs that this runner lacks.
      - run: go test ./...

  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: stable}
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
