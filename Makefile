GO ?= go
# Further flags for go test, such as -race or -run.
TESTFLAGS ?=
PACKAGES ?= ./...

.PHONY: build test lint cross

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/nuhuh ./cmd/nuhuh

test:
	@[ -n "$$DOCKER_HOST" ] || echo "DOCKER_HOST is not set: the tests of Docker, Gradle, Maven and the agent clients will skip."
	@[ -n "$$CONTAINERD_ADDRESS" ] || echo "CONTAINERD_ADDRESS is not set: the containerd tests will skip."
	$(GO) test -count=1 -vet=off -timeout 30m $(if $(DOCKER_HOST),,-short) $(TESTFLAGS) $(PACKAGES)

# The linter's cache holds whole paths, so one that checkouts share reports files of another, or of one that is gone.
lint:
	$(GO) vet ./...
	GOLANGCI_LINT_CACHE='$(CURDIR)/bin/lint-cache' golangci-lint run ./...

# It only shows that the code compiles, which is quicker with no optimiser.
cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -trimpath -gcflags='all=-N -l' -ldflags=-w -o /dev/null ./cmd/nuhuh
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(GO) build -trimpath -gcflags='all=-N -l' -ldflags=-w -o /dev/null ./cmd/nuhuh

include $(wildcard mk/*.mk)
