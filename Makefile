SHELL := bash
.DEFAULT_GOAL := help
# Each step already uses every core, and Vite must not write the files that Go is embedding.
.NOTPARALLEL:
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

SQLC_VERSION := v1.31.1
GOLANGCI_LINT_VERSION := v2.12.2

# One set of flags for build, test and lint: each other set would compile SQLite again.
TAGS := desktop,production,webkit2_41,sqlite_fts5,sqlite_omit_load_extension,netgo,osusergo
# The model vendors' SDKs and GitHub's are 500,000 lines that only pass requests along. Optimising them takes minutes.
SDK_FLAGS := -N -l -dwarf=false
# The programs are stripped, so debugging data is never used. golangci-lint runs vet, which go test would run again on every dependency.
export GOFLAGS := -buildvcs=false -trimpath -tags=$(TAGS) -vet=off -gcflags=all=-dwarf=false \
	'-gcflags=github.com/anthropics/...=$(SDK_FLAGS)' '-gcflags=github.com/openai/...=$(SDK_FLAGS)' \
	'-gcflags=github.com/google/go-github/...=$(SDK_FLAGS)'
export CGO_ENABLED := 1
export CGO_CFLAGS := -O2

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LINK = -s -w $(addprefix -X github.com/spinney-app/spinney/backend/api.Version=,$(VERSION))

ifeq ($(shell uname -s),Linux)
CLI_LINK := -linkmode external -extldflags -static
SCREEN := $(DISPLAY)$(WAYLAND_DISPLAY)
else
SCREEN := yes
endif

TOOLS := build/cache/bin
SQLC := $(TOOLS)/.sqlc-$(SQLC_VERSION)
GOLANGCI_LINT := $(TOOLS)/.golangci-lint-$(GOLANGCI_LINT_VERSION)
NPM := npm --prefix frontend
UI := frontend/dist/app/index.html
UI_PACKAGES := frontend/node_modules/.installed
ADAPTERS := build/adapters/node_modules/.installed
GITHUB_SCHEMAS := build/github/node_modules/.installed
# Folders are listed too, so that removing a file rebuilds the UI.
UI_SOURCES := $(shell find frontend/src frontend/sdk frontend/public 2>/dev/null) \
	$(wildcard frontend/*.html frontend/*.json frontend/*.ts)

# For programs that are only compiled to see that they compile.
UNOPTIMISED := -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w'

WITHOUT_GTK := ./backend/... ./internal/... ./frontend
REAL := /real(/|$$)
# These repeat operations or turns hundreds of times, or move megabytes, which takes several times as long under the race detector.
EXHAUSTIVE := ^Test(ACrashAt(Any|Every)Point|RandomOperations|EveryShape|ApplyAndUndoAreExact|No.*SpoilsTheHistory|Huge|ALanding|EachMethodLands|TwentyAgents)

.PHONY: help run demo cli build host-programs test test-go test-safety test-ui test-browser test-screens test-real bench lint lint-go lint-ui \
	lint-generated lint-platforms generate tools flags downloads clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile

ifneq ($(SCREEN),)
run: build ## Build and open the window, or print a browser address if there is no display
	build/bin/spinney-desktop

demo: build ## The same, with scripted agents on a sample repository
	build/bin/spinney demo
else
run: cli
	@echo "==> There is no display, so use a browser"
	@build/bin/spinney open --print

demo: cli
	@echo "==> There is no display, so use a browser"
	@build/bin/spinney demo --print
endif

cli: need-compiler $(UI) ## Build build/bin/spinney: the CLI and the daemon, with the UI inside
	@build/compile.sh build/bin/spinney ./backend/cmd/spinney '$(LINK) $(CLI_LINK)'

build: need-window cli ## Build that and the window, build/bin/spinney-desktop
	@build/compile.sh build/bin/spinney-desktop ./app '$(LINK)'

HOST_PLATFORMS ?= $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),linux/amd64 linux/arm64)

host-programs: need-compiler $(UI) ## Build the programs that are uploaded to hosts of other platforms
	@build/host-programs.sh '$(LINK)' $(HOST_PLATFORMS)

test: test-go test-ui test-browser ## Run the Go tests, Vitest, and the main loop in a browser; no key is needed

# The race detector would otherwise hold every process for a second as it exits.
test-go: need-compiler need-lfs need-sandbox need-bus need-ssh $(UI) $(GITHUB_SCHEMAS)
	GORACE=atexit_sleep_ms=0 go test -race -timeout 20m -parallel 3 -skip '$(EXHAUSTIVE)' $$(go list $(WITHOUT_GTK) | grep -Ev '$(REAL)')

test-safety: need-compiler need-lfs need-ssh $(UI) $(GITHUB_SCHEMAS) ## Take every operation through each repository shape, random edits and a crash at every step
	go test -timeout 20m -parallel 3 -run '$(EXHAUSTIVE)' ./internal/e2e ./internal/integrate ./internal/oplog ./internal/forecast ./internal/harness/acp ./internal/harness/builtin

test-ui: $(UI_PACKAGES)
	$(NPM) test

test-browser: need-browser need-ssh cli
	$(NPM) run e2e -- --project core

test-screens: need-browser need-ssh need-gitea need-vnc cli ## Run the rest of the Playwright tests: every other screen and pane
	$(NPM) run e2e -- --project screens

test-real: need-desktop need-sandbox need-ssh need-cluster need-gitea need-vnc build $(ADAPTERS) ## Test the real window, the real harnesses and a real cluster (Linux)
	@mkdir -p build/cache
	go test -count=1 -p 1 -timeout 20m -artifacts -outputdir build/cache \
		./app $$(go list ./app/... $(WITHOUT_GTK) | grep -E '$(REAL)')

bench: need-compiler need-ssh $(UI) ## Measure a move against git push and git worktree add
	go test -count=1 -timeout 20m -run '^$$' -bench . -benchtime 1x ./internal/e2e

lint: lint-go lint-ui lint-generated lint-platforms ## Run the linters; check generated code, imports and other platforms

lint-go: need-window $(GOLANGCI_LINT)
	go mod tidy -diff
	go test -count=1 ./internal/importorder
	$(TOOLS)/golangci-lint run ./app/... $(WITHOUT_GTK)

# Each uses one core. The cache is Prettier's: ESLint's would miss a change to an imported type.
lint-ui: $(UI_PACKAGES)
	$(NPM) run typecheck -- --incremental --tsBuildInfoFile ../build/cache/tsconfig.tsbuildinfo & \
		$(NPM) run lint -- --cache --cache-location ../build/cache/prettier.json; linted=$$?; wait $$! && exit $$linted

lint-generated: need-compiler $(SQLC) $(UI_PACKAGES)
	build/check-generated.sh

# macOS has no C cross-compiler here, so it gets a type check. Without the tags, Wails leaves out its C half.
lint-platforms: need-mingw
	GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc CGO_CFLAGS=-O0 go build $(UNOPTIMISED) -o build/cache/windows/ ./backend/cmd/spinney ./app
	go run -exec 'env GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 GOFLAGS=' ./internal/testkit/typecheck ./app $(WITHOUT_GTK)

generate: need-compiler $(SQLC) $(UI_PACKAGES) ## Write the SQL queries' code, docs/openapi.json and the TypeScript types
	$(TOOLS)/sqlc generate --file internal/store/sqlc.yaml
	go run ./backend/cmd/spinney openapi > build/cache/openapi.json
	mv build/cache/openapi.json docs/openapi.json
	$(NPM) run generate

tools: $(SQLC) $(GOLANGCI_LINT) ## Install the pinned sqlc and golangci-lint into build/cache/bin

flags: ## Print the shell line that gives go the flags that these targets use
	@echo "export GOFLAGS=\"$$GOFLAGS\" CGO_CFLAGS=$$CGO_CFLAGS"

downloads: $(UI_PACKAGES) $(ADAPTERS) $(GITHUB_SCHEMAS)
	go mod download

clean: ## Remove the binaries and the built UI
	rm -rf build/bin frontend/dist/app

need-%:
	@build/setup.sh $*

$(UI): $(UI_PACKAGES) $(UI_SOURCES)
	@echo "==> Building the UI"
	@$(NPM) run build
	@touch $@

# npm ci wants every platform's optional packages in the lock, and the harnesses' lock has only some.
FIRST_INSTALL := ci
$(ADAPTERS): FIRST_INSTALL := install --no-save

# A second install goes on top of the first, which is quick and does not disturb a running Vite.
%/node_modules/.installed: %/package-lock.json | need-node
	@echo "==> Installing the npm packages of $*"
	@cd $* && npm $$([ -d node_modules ] && echo install --no-save || echo $(FIRST_INSTALL)) --ignore-scripts --no-audit --no-fund
	@touch $@

compile-tool = echo "==> Building $(1). This takes a few minutes, once" && \
	GOBIN='$(CURDIR)/$(TOOLS)' GOFLAGS= CGO_ENABLED=0 go install -gcflags='all=-dwarf=false $(2)' -ldflags='-s -w' $(1)
mark-installed = rm -f $(firstword $(subst -v, ,$@))-v* && touch $@

$(SQLC):
	@$(call compile-tool,github.com/sqlc-dev/sqlc/cmd/sqlc@$(SQLC_VERSION),-N -l)
	@$(mark-installed)

$(GOLANGCI_LINT):
	@build/ready-linter.sh $(GOLANGCI_LINT_VERSION) $(TOOLS) || \
		{ $(call compile-tool,github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)); }
	@$(mark-installed)
