version: "2"
linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      forbid:
        - {pattern: '^(engine\.)?Refuse(Field)?$', pkg: boonbane/engine$, msg: build a refusal from its facts with internal/fact}
      analyze-types: true
    depguard:
      rules:
        pure-engine:
          files: ["**/engine/*.go", "!$test"]
          deny:
            - {pkg: google.golang.org/grpc, desc: the engine knows no transport}
            - {pkg: github.com/boonbane/boonbane/service, desc: the engine knows no store}
            - {pkg: github.com/boonbane/boonbane/gen/boonbane/api, desc: the engine knows no transport}
            - {pkg: time$, desc: the engine has no clock}
            - {pkg: math/rand, desc: dice come from the caller}
            - {pkg: crypto/rand, desc: dice come from the caller}
            - {pkg: os$, desc: the engine does no I/O}
            - {pkg: net, desc: the engine does no I/O}
        # Each layer lists what it may import from service/internal. An allowed prefix covers its subpackages.
        storage:
          files: ["**/service/internal/store/**", "**/service/internal/cold/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/boonbane/boonbane/service/internal/cold
            - github.com/boonbane/boonbane/service/internal/store
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal, desc: see the layers in docs/architecture.md}
        # Who may do and see what. It knows nothing of the log.
        rights:
          files: ["**/service/internal/access/**", "**/service/internal/authn/**", "**/service/internal/permit/**", "**/service/internal/view/**", "**/service/internal/waiting/**", "**/service/internal/tenants/**", "**/service/internal/signin/**", "**/service/internal/outbound/**", "**/service/internal/fault/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/boonbane/boonbane/service/internal/access
            - github.com/boonbane/boonbane/service/internal/fault
            - github.com/boonbane/boonbane/service/internal/outbound
            - github.com/boonbane/boonbane/service/internal/signin
            - github.com/boonbane/boonbane/service/internal/store$
            - github.com/boonbane/boonbane/service/internal/store/codec
            - github.com/boonbane/boonbane/service/internal/tenants
            - github.com/boonbane/boonbane/service/internal/view
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal, desc: see the layers in docs/architecture.md}
        # The commit log knows no feature, transport or budget.
        ledger:
          files: ["**/service/internal/ledger/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/boonbane/boonbane/service/internal/access
            - github.com/boonbane/boonbane/service/internal/fault
            - github.com/boonbane/boonbane/service/internal/permit
            - github.com/boonbane/boonbane/service/internal/store$
            - github.com/boonbane/boonbane/service/internal/store/codec
            - github.com/boonbane/boonbane/service/internal/view
            - github.com/boonbane/boonbane/service/internal/waiting
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal, desc: see the layers in docs/architecture.md}
        # Features are called by handlers, and never call back.
        features:
          files: ["**/service/internal/backup/**", "**/service/internal/maintenance/**", "**/service/internal/people/**", "**/service/internal/quota/**", "**/service/internal/render/**", "**/service/internal/search/**", "**/service/internal/story/**", "**/service/internal/transfer/**", "**/service/internal/watch/**", "**/service/internal/webhooks/**", "!$test"]
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal/admission$, desc: a feature serves every transport}
            - {pkg: github.com/boonbane/boonbane/service/internal/handlers, desc: a feature serves every transport}
            - {pkg: github.com/boonbane/boonbane/service/internal/transport, desc: a feature serves every transport}
            - {pkg: github.com/boonbane/boonbane/service/internal/store/boltstore, desc: take a small interface from package store}
            - {pkg: github.com/boonbane/boonbane/service/internal/store/redis, desc: take a small interface from package store}
        handlers:
          files: ["**/service/internal/handlers/**", "!$test"]
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal/transport, desc: handlers serve every transport}
            - {pkg: github.com/boonbane/boonbane/service/internal/store/boltstore, desc: take a small interface from package store}
            - {pkg: github.com/boonbane/boonbane/service/internal/store/redis, desc: take a small interface from package store}
        transports:
          files: ["**/service/internal/transport/**", "**/service/internal/rpc/**", "!$test"]
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal/access, desc: a transport knows only the table of methods}
            - {pkg: github.com/boonbane/boonbane/service/internal/authn, desc: a transport knows only the table of methods}
            - {pkg: github.com/boonbane/boonbane/service/internal/handlers, desc: a transport knows only the table of methods}
            - {pkg: github.com/boonbane/boonbane/service/internal/ledger, desc: a transport knows only the table of methods}
            - {pkg: github.com/boonbane/boonbane/service/internal/store, desc: a transport knows only the table of methods}
        # Only code that allocates for a request, a response or a delivery reserves memory itself.
        budget:
          files: ["**/service/internal/**", "!**/service/internal/admission/**", "!**/service/internal/transport/**", "!**/service/internal/rpc/**", "!**/service/internal/backup/**", "!**/service/internal/transfer/**", "!**/service/internal/webhooks/**", "!$test"]
          deny:
            - {pkg: github.com/boonbane/boonbane/service/internal/admission/budget, desc: use admission.Call or ledger.Reader}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [forbidigo]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/boonbane/boonbane]
run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
