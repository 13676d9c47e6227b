# Rows to measure, separated by commas; all by default. `go run ./bench/speed -list` names them.
ROWS ?=
ROUNDS ?= 9

.PHONY: bench-speed

bench-speed: build
	@$(GO) run ./bench/speed -nuhuh bin/nuhuh -rows "$(ROWS)" -rounds $(ROUNDS)
