GO_MODULES   := . test/verifiers bench
NODE_MODULES := sdk/typescript test/browser

.PHONY: build test setup lint generate race torture bench dist

build:
	go build -o bide ./cmd/bide

# Needs only Go. It says which suites it leaves out for want of something else.
test:
	@GO_MODULES="$(GO_MODULES)" NODE_MODULES="$(NODE_MODULES)" scripts/test

# Installs the packages of the TypeScript SDK and the browser tests.
setup:
	for dir in $(NODE_MODULES); do (cd $$dir && npm ci --no-audit --no-fund) || exit; done

lint:
	for dir in $(GO_MODULES); do (cd $$dir && golangci-lint run --config $(CURDIR)/.golangci.yml ./...) || exit; done
	for dir in $(NODE_MODULES); do (cd $$dir && npm run --silent check) || exit; done

generate:
	go generate ./...
	cd sdk/typescript && npm run --silent generate

race:
	go test -race ./client/... ./receiver/... ./signature/... ./internal/... ./test/api/...

# For example: make torture ARGS="-kills 50 -callbacks 100000 -seed 7"
torture:
	go test ./test/torture -v -timeout 0 -count 1 $(or $(ARGS),-kills 500 -callbacks 1000000)

# For example: make bench ARGS="-targets bide,asynq -scenario accept"
bench:
	cd bench && go run . $(or $(ARGS),-runs 3 -targets bide$(,)asynq$(,)bullmq$(,)river-pg:batch=true$(,)bide-pg)

dist:
	goreleaser release --snapshot --clean

, := ,
