version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  exclusions:
    generated: strict
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: front ends, assistant, stages, knowledge base.
    depguard:
      rules:
        model:
          files: ["**/internal/knowledgebase/**", "**/internal/design/**", "!$test"]
          deny:
            - {pkg: github.com/lipari-deploy/lipari/internal/builder, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/solver, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/planner, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/filler, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/launcher, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/runner, desc: the model knows no stage}
            - {pkg: github.com/lipari-deploy/lipari/internal/provider, desc: the model knows no stage}
        below-the-assistant:
          files: ["$all", "!$test", "!**/cmd/**", "!${base-path}/*.go", "!**/internal/cli/**", "!**/internal/web/**", "!**/internal/chat/**"]
          deny:
            - {pkg: github.com/lipari-deploy/lipari/internal/assistant, desc: only front ends call the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/cli, desc: nothing imports a front end}
            - {pkg: github.com/lipari-deploy/lipari/internal/web, desc: nothing imports a front end}
            - {pkg: github.com/lipari-deploy/lipari/internal/chat, desc: nothing imports a front end}
        front-ends:
          files: ["${base-path}/*.go", "**/internal/cli/**", "**/internal/web/**", "**/internal/chat/**", "!$test"]
          deny:
            - {pkg: github.com/lipari-deploy/lipari/internal/builder, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/solver, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/planner, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/filler, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/launcher, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/runner, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/provider, desc: front ends go through the assistant}
            - {pkg: github.com/lipari-deploy/lipari/internal/store, desc: front ends go through the assistant}
        providers-of-others:
          files: ["${base-path}/provider/*.go"]
          list-mode: strict
          allow: [$gostd]
        no-input-or-output:
          files: ["**/internal/solver/**", "**/internal/planner/**", "!$test"]
          deny:
            - {pkg: os, desc: the solver and the planner do no I/O}
            - {pkg: net, desc: the solver and the planner do no I/O}
formatters:
  enable: [gofmt, goimports]
