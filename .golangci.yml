version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets:
      - std-error-handling
  settings:
    # A package imports only from its own row of docs/architecture.md and those below.
    # Each rule covers the rows from one down, and denies the row above them.
    depguard:
      rules:
        below-commands:
          files: ["!$test", "!${config-path}/cmd/**", "!${config-path}/bench/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/cmd, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/bench, desc: it is in a higher row }
        below-app:
          files: ["!$test", "!${config-path}/cmd/**", "!${config-path}/bench/**", "!${config-path}/internal/app/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/internal/app, desc: it is in a higher row }
        app:
          files: ["!$test", "${config-path}/internal/app/**"]
          list-mode: lax
          allow: [github.com/nuhuh-dev/nuhuh/internal/agent/clients]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/internal/agent/, desc: go through the list of clients }
        below-agent:
          files: ["!$test", "!${config-path}/cmd/**", "!${config-path}/bench/**", "!${config-path}/internal/{app,agent,testkit}/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/internal/agent, desc: it is in a higher row }
        below-verifiers:
          files: ["!$test", "!${config-path}/cmd/**", "!${config-path}/bench/**", "!${config-path}/internal/{app,agent}/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers$, desc: it is in a higher row }
        judge:
          files: ["!$test", "${config-path}/verifiers/internal/judge/*.go"]
          list-mode: strict
          allow: [cmp$, crypto/sha256$, encoding/json$, unicode$, fmt$, io/fs$, maps$, math$, path$, path/filepath$, regexp$, slices$, strconv$, strings$, sync$, time$,
            github.com/nuhuh-dev/nuhuh/internal/lists$, github.com/nuhuh-dev/nuhuh/internal/words$,
            github.com/nuhuh-dev/nuhuh/patterns$, github.com/nuhuh-dev/nuhuh/sandbox$, github.com/nuhuh-dev/nuhuh/verifiers/internal/]
        below-judge:
          files: ["!$test", "${config-path}/verifiers/internal/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/judge, desc: it is in a higher row }
        below-evidence:
          files: ["!$test", "${config-path}/verifiers/internal/**", "!${config-path}/verifiers/internal/{judge,run,inspect,integrity,whose}/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/run, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/whose, desc: it is in a higher row }
        below-toolchain:
          files: ["!$test", "${config-path}/verifiers/internal/**", "!${config-path}/verifiers/internal/{judge,run,inspect,integrity,whose,toolchain}/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain, desc: it is in a higher row }
        leaves:
          files: ["!$test", "${config-path}/internal/**", "!${config-path}/internal/{app,agent,testkit}/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/patterns, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/sandbox, desc: it is in a higher row }
            - { pkg: github.com/nuhuh-dev/nuhuh/images, desc: it is in a higher row }
        product:
          files: ["!$test", "!${config-path}/bench/{speed,internal/benchtest}/**", "!${config-path}/internal/testkit/**"]
          deny:
            - { pkg: github.com/nuhuh-dev/nuhuh/internal/testkit, desc: it is for tests }
    usetesting:
      os-temp-dir: false
      os-mkdir-temp: false
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
