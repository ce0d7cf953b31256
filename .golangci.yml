version: "2"

run:
  build-tags: [e2e]
  allow-parallel-runners: true

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    # What each layer must know nothing of. Tests may import anything.
    depguard:
      rules:
        model:
          files: ["${config-path}/internal/conversation/**", "${config-path}/internal/raw/**", "!$test"]
          deny:
            - { pkg: hansard/, desc: the model stands on nothing else of the project }
        sources:
          files: ["${config-path}/sources/**", "!$test"]
          deny:
            - { pkg: hansard/archive, desc: a source does not know where its rows go }
            - { pkg: hansard/index, desc: a source does not know where its rows go }
        importer:
          files: ["${config-path}/importer/**", "!$test"]
          deny:
            - &goose { pkg: hansard/sources/goose, desc: use the interface in hansard/sources }
        archive:
          files: ["${config-path}/archive/**", "!$test"]
          deny:
            - *goose
            - { pkg: hansard/index, desc: the index is derived from the archive }
            - &bleve { pkg: github.com/blevesearch, desc: Bleve belongs to hansard/index }
        index:
          files: ["${config-path}/index/**", "!$test"]
          deny: [*goose]
        memory:
          files: ["${config-path}/memory/**", "!$test"]
          deny: [*bleve]
        watcher:
          files: ["${config-path}/watcher/**", "!$test"]
          deny:
            - &sql { pkg: database/sql, desc: SQL belongs to sources and the archive }
            - &sqlite { pkg: modernc.org/sqlite, desc: SQL belongs to sources and the archive }
        command:
          files: ["${config-path}/cmd/hansard/**", "!$test"]
          deny:
            - *sql
            - *sqlite
            - { pkg: github.com/go-faster/jx, desc: a source decodes its own JSON }
