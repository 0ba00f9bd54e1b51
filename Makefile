# Run `make` for a list of targets. Tools are pinned here and installed in ./bin.
golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
gotestsum     := gotest.tools/gotestsum@v1.13.0
apidiff       := golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f

RELEASE     := a374df5
GOTEST      := go test -json -race -count=1 -timeout 45m
BASE        ?= $(RELEASE)
FLOOR_GO    ?= go
FUZZTIME    ?= 30s
SOAK_ORDERS ?= 100000
DIST        ?= dist
PLATFORMS   ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: help quick test floor arm64 lint bench soak fuzz dist apicheck

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

quick: lint ## Lint, and run the tests that need nothing outside the repository
	go test -short work

# The workspace has every module, and the newest version of every library.
test: bin/gotestsum ## Test every module with the race detector, then name what was skipped
	bin/gotestsum --format standard-quiet --raw-command -- sh -c 'status=0; \
		$(GOTEST) work || status=1; \
		$(GOTEST) -tags purego ./cmd/corrid/internal/search/... || status=1; \
		exit $$status'

floor: ## Test the library with its oldest supported dependencies, and FLOOR_GO=path/to/go
	GOWORK=off GOTOOLCHAIN=local PATH="$$(dirname "$$(command -v '$(FLOOR_GO)')"):$$PATH" \
		sh -c 'go version && go test -count=1 ./... && cd idgen/etcdstore && go vet ./...'
	cd fibermw && GOWORK=off go test -count=1 ./... # Fiber v3 needs a later Go
	cd echo5mw && GOWORK=off go test -count=1 ./... # and so does Echo v5
	cd connectmw && GOWORK=off go test -count=1 ./...

arm64: ## Test the NEON scanner under qemu-aarch64
	GOARCH=arm64 CGO_ENABLED=0 go test -count=1 -exec qemu-aarch64 ./cmd/corrid/internal/search/match ./cmd/corrid/internal/search/scan

lint: bin/golangci-lint ## Build, vet and lint every module
	go build work && go vet work && go vet -tags purego ./cmd/...
	go run ./corridvet/cmd/corridvet work
	@set -e; for dir in $$(go list -m -f '{{.Dir}}'); do \
		echo "$$dir"; (cd "$$dir" && '$(CURDIR)/bin/golangci-lint' run); \
	done

bench: ## Time corrid against its peers; ARGS='-run ULID -rounds 9' narrows it
	@cd test && go run ./bench $(ARGS)

soak: ## Send SOAK_ORDERS orders through the shop while its brokers restart
	cd test && SOAK_ORDERS=$(SOAK_ORDERS) go test ./e2e -run TestSoak -v -count=1 -timeout 60m

fuzz: ## Run each fuzz target for FUZZTIME
	@set -e; for pkg in $$(go list ./...); do \
		targets=$$(go test -list '^Fuzz' $$pkg); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$pkg $$target"; \
			go test $$pkg -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $(ARGS); \
		done; \
	done

dist: ## Build the CLI for Linux, macOS and Windows, into dist/
	@set -e; version=$$(git describe --tags --always --dirty); \
	for platform in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		out='$(DIST)'/corrid-$$platform$$(go env GOEXE); echo "$$out $$version"; \
		go build -trimpath -ldflags "-s -w -X main.version=$$version" -o "$$out" ./cmd/corrid; \
	done

apicheck: bin/apidiff ## Fail if a program that follows the docs of the last release, or of BASE=commit, would break
	@.ci/apicheck '$(BASE)'

bin/%: Makefile
	GOBIN='$(CURDIR)/bin' go install $($*)
	@touch $@
