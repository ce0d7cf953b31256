VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
TESTFLAGS ?=
BENCHFLAGS ?=
# What test and lint cover, what e2e covers, and which tests to run: make e2e RUN=Harness
PKG ?= ./...
E2E_PKG ?= ./e2e/...
RUN ?= .

# Tools live outside the checkout, so that all clones share them.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hansard-dev
LINT_VERSION := v2.15.0
LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
# Versions of the npm package: 0.20.1 holds Goose 1.34.
GOOSES := $(CACHE)/goose-1.52.0/bin/goose $(CACHE)/goose-0.20.1/bin/goose
WEED := $(CACHE)/seaweedfs/bin/weed

PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
# Not named default.pgo, which would have every test and lint run compile all libraries again.
PROFILE := cmd/hansard/import.pgo
BUILD = CGO_ENABLED=0 go build -trimpath -pgo $(PROFILE) -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build run demo test e2e lint bench profile install extras dist weed clean

build:
	$(BUILD) -o bin/hansard ./cmd/hansard

run: build
	bin/hansard import
	@if [ "$$(bin/hansard list --json --limit 1 2>/dev/null)" = "[]" ]; then \
		echo 'To try hansard on a sample history, run: make demo'; fi

demo: build
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	cp -R testdata/stores/basic "$$scratch/goose"; \
	unset HANSARD_GOOSE_DIR HANSARD_GOOSE_DB XDG_CONFIG_HOME XDG_DATA_HOME; \
	export HOME="$$scratch" HANSARD_HOME="$$scratch/hansard" GOOSE_PATH_ROOT="$$scratch/goose"; \
	for command in import 'search price'; do printf '\n$$ hansard %s\n' "$$command"; bin/hansard $$command; done

test:
	go test -run '$(RUN)' $(TESTFLAGS) $(PKG)

e2e: $(GOOSES)
	PATH="$$PATH:$(dir $(WEED))" go test -tags e2e -count=1 -run '$(RUN)' $(TESTFLAGS) $(E2E_PKG)

lint: $(LINT)
	$(LINT) run $(PKG)

bench: build
	go run ./bench $(BENCHFLAGS)

profile:
	go test -trimpath -run '^$$' -bench ImportAndSearch -benchtime 15x -cpuprofile $(PROFILE) -o bin/profile.test ./bench

install: extras
	install -d $(DESTDIR)$(PREFIX)/bin $(DESTDIR)$(PREFIX)/share/man/man1 $(DESTDIR)$(PREFIX)/share/zsh/site-functions \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions $(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d
	install bin/hansard $(DESTDIR)$(PREFIX)/bin
	install -m 644 bin/extras/man/* $(DESTDIR)$(PREFIX)/share/man/man1
	install -m 644 bin/extras/completions/hansard.bash $(DESTDIR)$(PREFIX)/share/bash-completion/completions/hansard
	install -m 644 bin/extras/completions/hansard.zsh $(DESTDIR)$(PREFIX)/share/zsh/site-functions/_hansard
	install -m 644 bin/extras/completions/hansard.fish $(DESTDIR)$(PREFIX)/share/fish/vendor_completions.d
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo 'To run it as hansard, add $(PREFIX)/bin to your PATH.' ;; esac

extras: build
	rm -rf bin/extras
	mkdir -p bin/extras/completions bin/extras/man
	set -e; for shell in bash zsh fish; do bin/hansard completion $$shell >bin/extras/completions/hansard.$$shell; done
	bin/hansard completion powershell >bin/extras/completions/hansard.ps1
	bin/hansard man bin/extras/man

dist: extras
	rm -rf dist
	mkdir dist
	set -e; for platform in $(PLATFORMS); do \
		name=hansard-$(VERSION)-$$platform; \
		cp -R bin/extras dist/$$name; \
		cp -R $(wildcard README.md LICENSE docs) dist/$$name; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o dist/$$name/ ./cmd/hansard; \
		case $$platform in \
			windows-*) (cd dist && zip -qr $$name.zip $$name) ;; \
			*) tar -C dist -czf dist/$$name.tar.gz $$name ;; \
		esac; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 hansard-* >SHA256SUMS

weed: $(WEED)

clean:
	rm -rf bin dist

$(LINT):
	CGO_ENABLED=0 GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Unpacked aside and moved in, so that an interrupted download is not taken for a Goose.
$(CACHE)/goose-%/bin/goose:
	mkdir -p $(@D)
	set -e; scratch=$$(mktemp -d $(CACHE)/download.XXXXXX); trap 'rm -rf "$$scratch"' EXIT; cd "$$scratch"; \
	npm pack --loglevel=error @aaif/goose-binary-$$(node -p 'process.platform + "-" + process.arch')@$*; \
	tar -xzf *.tgz; chmod +x package/bin/goose; mv package/bin/goose $@

$(WEED):
	micromamba create --yes --quiet --prefix $(CACHE)/seaweedfs --override-channels --channel conda-forge seaweedfs
