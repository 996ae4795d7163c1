name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: "~> v2", install-only: true}
      - run: .ci/release
      - name: Install what was built, and run the demo
        run: go test -count=1 ./e2e/release -dist=dist
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
          dist/*.tar.gz dist/*.deb dist/checksums.txt dist/manifest.json
