GO_MODULES   := . test/verifiers bench
NODE_MODULES := sdk/typescript test/browser
NODE_PEER    := bench/peers/bullmq

.PHONY: build test setup lint generate race fuzz torture bench dist

build:
	go build -o bide ./cmd/bide

# Needs only Go. It says which suites it leaves out for want of something else.
test:
	@GO_MODULES="$(GO_MODULES)" NODE_MODULES="$(NODE_MODULES)" scripts/test

# Installs the packages of the TypeScript SDK, the browser tests and the BullMQ peer.
setup:
	for dir in $(NODE_MODULES); do (cd $$dir && npm ci --no-audit --no-fund) || exit; done
	cd $(NODE_PEER) && npm install --no-audit --no-fund --no-package-lock

lint:
	for dir in $(GO_MODULES); do (cd $$dir && golangci-lint run --config $(CURDIR)/.golangci.yml ./...) || exit; done
	for dir in $(NODE_MODULES) $(NODE_PEER); do (cd $$dir && npm run --silent check) || exit; done

generate:
	go generate ./...
	cd sdk/typescript && npm run --silent generate

race:
	go test -race ./client/... ./receiver/... ./signature/... ./internal/... ./test/api/...

# Gives each fuzz target a turn. For example: make fuzz ARGS="-fuzztime 10m"
fuzz: ARGS = -fuzztime 45s
fuzz:
	git grep --untracked -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		(cd $$(dirname $$file) && go test -run '^$$' -fuzz "^$$name$$" $(ARGS)) || exit; \
	done

# For example: make torture ARGS="-kills 50 -callbacks 100000 -seed 7"
torture: ARGS = -kills 500 -callbacks 1000000
torture:
	go test ./test/torture -v -timeout 0 -count 1 $(ARGS)

# For example: make bench ARGS="-targets bide,asynq -scenario accept"
bench: ARGS = -runs 3 -targets bide,bide-pg,asynq,river-pg:batch=true
bench:
	cd bench && go run . $(ARGS)

dist:
	goreleaser release --snapshot --clean
