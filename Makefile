# Peers and linters are installed here, on first use.
export INARI_PEERS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/inari

GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT ?= $(INARI_PEERS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
PYTHON := go run ./interop/peers/python

CONSOLE := internal/frontend/console
EDITOR_FILES := $(addprefix src-min-noconflict/,ace.js mode-sql.js ext-language_tools.js) css/ace.css css/main-* LICENSE

VERSION ?= $(shell git describe --tags --always --dirty)
ARCHIVE = inari-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)
DIST ?= dist
DISTFLAGS ?= -trimpath

.PHONY: build editor dist test interop lint bench record

build:
	go build -o inari ./cmd/inari

# Gives later builds the console's editor library, in place of a plain text box. Needs npm.
editor: $(CONSOLE)/static/ace/ace.js

$(CONSOLE)/static/ace/ace.js: $(CONSOLE)/editor/package-lock.json
	cd $(CONSOLE)/editor && npm ci --ignore-scripts --no-audit --no-fund
	mkdir -p $(@D)
	cp $(addprefix $(CONSOLE)/editor/node_modules/ace-builds/,$(EDITOR_FILES)) $(@D)

dist: editor
	rm -rf $(DIST)/$(ARCHIVE)
	go build $(DISTFLAGS) -ldflags '-s -w -X main.release=$(VERSION)' -o $(DIST)/$(ARCHIVE)/inari ./cmd/inari
	cp -R LICENSE README.md docs deploy $(DIST)/$(ARCHIVE)
	tar -C $(DIST) -czf $(DIST)/$(ARCHIVE).tar.gz $(ARCHIVE)
	rm -rf $(DIST)/$(ARCHIVE)
	cd $(DIST) && shasum -a 256 $(ARCHIVE).tar.gz >$(ARCHIVE).tar.gz.sha256

# Needs only Go and a C compiler.
test:
	go test -race -timeout 20m $(TESTFLAGS) ./...

# Needs what docs/testing.md lists.
interop: editor
	go test -tags interop -timeout 25m $(TESTFLAGS) ./interop/...

lint: $(GOLANGCI_LINT)
	go mod tidy -diff
	go vet -tags interop ./...
	CGO_ENABLED=0 go build ./client/... ./ring/... ./topology/...
	GOGC=300 $(GOLANGCI_LINT) run
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

bench:
	go run ./bench -write docs/performance.md $(SUITES)

# Asks Spark for the answers that the tests lack, and lists the functions in the docs. RECORD=-all asks for all anew.
record:
	go run ./interop/record $(RECORD)
	go test ./internal/sql/conformance -run TestTheDocsListTheFunctions -update
