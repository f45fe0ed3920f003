version: "2"

run:
  build-tags: [release]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run downward only. Each rule lists the packages of this module that a layer may use.
    depguard:
      rules:
        model:
          files: ["**/model/*.go", "**/model/**/*.go", "!$test"]
          allow: [$gostd]
        signature:
          files: ["**/signature/*.go", "**/signature/**/*.go", "!$test"]
          allow: [$gostd]
        batch:
          files: ["**/internal/batch/*.go", "**/internal/batch/**/*.go", "!$test"]
          allow: [$gostd]
        clock:
          files: ["**/internal/clock/*.go", "**/internal/clock/**/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        recurrence:
          files: ["**/internal/recurrence/*.go", "**/internal/recurrence/**/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        client:
          files: ["**/client/*.go", "**/client/**/*.go", "!$test", "!**/test/**"]
          allow: [$gostd, github.com/bide-dev/bide/model]
        receiver:
          files: ["**/receiver/*.go", "**/receiver/**/*.go", "!$test", "!**/test/**"]
          allow: [$gostd, github.com/bide-dev/bide/receiver, github.com/bide-dev/bide/signature, github.com/bide-dev/bide/internal/batch]
        core:
          files: ["**/internal/core/*.go", "**/internal/core/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/signature
            - github.com/bide-dev/bide/internal/recurrence
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        delivery:
          files: ["**/internal/delivery/*.go", "**/internal/delivery/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/signature
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        vault:
          files: ["**/internal/vault/*.go", "**/internal/vault/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/internal/core
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        telemetry:
          files: ["**/internal/telemetry/*.go", "**/internal/telemetry/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/internal/core
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        store:
          files: ["**/internal/store/*.go", "**/internal/store/**/*.go", "!$test", "!**/storetest/*.go"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/clock
            - github.com/bide-dev/bide/internal/batch
            - github.com/bide-dev/bide/internal/store
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        dispatch:
          files: ["**/internal/dispatch/*.go", "**/internal/dispatch/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/store$
            - github.com/bide-dev/bide/internal/delivery
            - github.com/bide-dev/bide/internal/telemetry
            - github.com/bide-dev/bide/internal/vault
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        service:
          files: ["**/internal/service/*.go", "**/internal/service/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/signature
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/batch
            - github.com/bide-dev/bide/internal/store$
            - github.com/bide-dev/bide/internal/delivery
            - github.com/bide-dev/bide/internal/dispatch
            - github.com/bide-dev/bide/internal/telemetry
            - github.com/bide-dev/bide/internal/vault
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        api:
          files: ["**/internal/api/*.go", "**/internal/api/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/service
            - github.com/bide-dev/bide/internal/api
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        mcp:
          files: ["**/internal/mcp/*.go", "**/internal/mcp/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/service
            - github.com/bide-dev/bide/internal/api
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        dashboard:
          files: ["**/internal/dashboard/*.go", "**/internal/dashboard/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/internal/core
            - github.com/bide-dev/bide/internal/service
            - github.com/bide-dev/bide/internal/api
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        inbox:
          files: ["**/internal/inbox/*.go", "**/internal/inbox/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/internal/terminal
            - github.com/bide-dev/bide/model
            - github.com/bide-dev/bide/receiver
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        cmd:
          files: ["**/cmd/*.go", "**/cmd/**/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/bide-dev/bide/internal/cli
          deny: [{ pkg: github.com/bide-dev/bide, desc: see docs/architecture.md }]
        server:
          files: ["**/internal/server/*.go", "!$test"]
          deny: [{ pkg: github.com/bide-dev/bide/internal/cli, desc: see docs/architecture.md }]
        cli:
          files: ["**/internal/cli/*.go", "!$test"]
          deny:
            - { pkg: github.com/bide-dev/bide/internal/store, desc: commands reach a server through client }
            - { pkg: github.com/bide-dev/bide/internal/dispatch, desc: commands reach a server through client }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/bide-dev/bide]
