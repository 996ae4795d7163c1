# The same commit and Go version give the same bytes: no path, clock or owner of the build machine is kept.
version: 2
project_name: pawl

before:
  hooks:
    - env TZ=UTC SOURCE_DATE_EPOCH={{ .CommitTimestamp }} go run ./internal/manual .release
    - sh -c 'gzip --best --no-name .release/man/*.1'

builds:
  - &static
    id: pawl
    main: ./cmd/pawl
    binary: pawl
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X pawl/internal/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - .ci/smoke "{{ .Path }}" {{ .Version }} {{ .Os }}/{{ .Arch }}
  - <<: *static
    id: pawl-fleet
    main: ./cmd/pawl-fleet
    binary: pawl-fleet

archives:
  - name_template: "pawl_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    builds_info: {owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}"}
    files:
      - src: LICENSE
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: "*.md", info: *text}
      - {src: docs, info: *text}
      - {src: .release/man/*, dst: man, strip_parent: true, info: *text}
      - {src: .release/completions/*, dst: completions, strip_parent: true, info: *text}

nfpms:
  - formats: [deb]
    package_name: pawl
    file_name_template: "pawl_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    description: Turn a plan into reviewed, verified commits by driving coding agents
    maintainer: The pawl authors
    license: MIT
    section: devel
    dependencies: ["git (>= 1:2.38)"]
    mtime: "{{ .CommitDate }}"
    contents:
      - src: LICENSE
        dst: /usr/share/doc/pawl/copyright
        file_info: &installed {mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: .release/man/*, dst: /usr/share/man/man1/, file_info: *installed}
      - {src: .release/completions/pawl.bash, dst: /usr/share/bash-completion/completions/pawl, file_info: *installed}
      - {src: .release/completions/_pawl, dst: /usr/share/zsh/vendor-completions/_pawl, file_info: *installed}
      - {src: .release/completions/pawl.fish, dst: /usr/share/fish/vendor_completions.d/pawl.fish, file_info: *installed}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"

# The release workflow publishes, once it has installed and run what was built.
release:
  disable: true
changelog:
  disable: true
