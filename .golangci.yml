# Build tags come from GOFLAGS, which the Makefile sets.
version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
  settings:
    misspell:
      locale: UK
      # Names that HTTP, git, ACP and others spell their own way are code, not prose.
      mode: restricted
      # As forges and CI spell it.
      ignore-rules: [artifact, artifacts]
  exclusions:
    generated: strict

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
