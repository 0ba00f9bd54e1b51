# Run `make` for a list of targets. Tools are pinned here and installed in ./bin.
golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
gotestsum     := gotest.tools/gotestsum@v1.13.0
apidiff       := golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f

MODULE      := github.com/corrid/corrid
GOTEST      := go test -json -race -count=1 -timeout 20m
FUZZTIME    ?= 30s
SOAK_ORDERS ?= 100000

.PHONY: help test lint bench soak fuzz dist apicheck

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

test: bin/gotestsum ## Test both modules with the race detector, then name what was skipped
	bin/gotestsum --format standard-quiet --raw-command -- sh -c 'status=0; \
		$(GOTEST) ./... || status=1; \
		$(GOTEST) -tags purego ./internal/... || status=1; \
		(cd test && $(GOTEST) ./...) || status=1; \
		exit $$status'

lint: bin/golangci-lint ## Build, vet and lint both modules
	go build ./... && go vet ./... && go vet -tags purego ./internal/... && bin/golangci-lint run
	cd test && go build ./... && go vet ./... && ../bin/golangci-lint run

bench: ## Time corrid against its peers; ARGS='-run ULID -rounds 9' narrows it
	@cd test && go run ./bench $(ARGS)

soak: ## Send SOAK_ORDERS orders through the shop while its broker restarts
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
	rm -rf dist
	@set -e; version=$$(git describe --tags --always --dirty); \
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		out=dist/corrid-$$os-$$arch$$(GOOS=$$os go env GOEXE); echo "$$out $$version"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch \
			go build -trimpath -ldflags "-s -w -X main.version=$$version" -o $$out ./cmd/corrid; \
	done; done

# Nobody can import a program, so cmd and examples are left out of the old API.
apicheck: bin/apidiff ## Fail if the public API is incompatible with that of BASE=commit
	$(if $(BASE),,$(error name the commit to compare with: make apicheck BASE=commit))
	@set -e; old=$$(mktemp -d); trap 'rm -rf "$$old"' EXIT; \
	git archive -o "$$old/tar" '$(BASE)'; \
	(cd "$$old" && tar -xf tar && rm -rf cmd examples && '$(CURDIR)/bin/apidiff' -m -w api $(MODULE)); \
	broken=$$(bin/apidiff -m -incompatible "$$old/api" $(MODULE)); \
	if [ -n "$$broken" ]; then echo "Incompatible with $(BASE):"; echo "$$broken"; exit 1; fi; \
	echo "Compatible with $(BASE)."

bin/%: Makefile
	GOBIN='$(CURDIR)/bin' go install $($*)
	@touch $@
