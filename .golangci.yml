version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - exhaustive
    - misspell
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      # A default must not swallow a new kind: a switch over one of this module's enums names every member.
      default-signifies-exhaustive: false
      ignore-enum-types: '^(reflect|go/\w+|time|syscall|regexp/syntax|text/scanner|golang\.org/.+|google\.golang\.org/.+)\.\w+$'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
