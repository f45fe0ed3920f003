version: 2
project_name: bide

builds:
  - main: ./cmd/bide
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/bide-dev/bide/internal/server.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, "*.md", "docs/*", openapi.json]

nfpms:
  - formats: [deb]
    maintainer: The Bide authors
    description: Calls a URL later, once or on a schedule, until it answers
    license: Apache-2.0
    section: net
    dependencies: [ca-certificates, passwd]
    contents:
      - src: deploy/bide.service
        dst: /usr/lib/systemd/system/bide.service
        file_info: { mode: 0644 }
      - src: deploy/bide.env
        dst: /etc/bide/bide.env
        type: config|noreplace
        file_info: { mode: 0600 }
      - src: LICENSE
        dst: /usr/share/doc/bide/copyright
        file_info: { mode: 0644 }
    scripts:
      postinstall: deploy/deb/postinst
      preremove: deploy/deb/prerm

checksum:
  name_template: checksums.txt

changelog:
  disable: true
