# Rows to measure, separated by commas; all by default. `go run ./bench/speed -list` names them.
ROWS ?=
ROUNDS ?= 9
# agent-countercheck's program, for a column of its own.
PEER ?=

.PHONY: bench-speed

bench-speed: build
	@$(GO) run ./bench/speed -nuhuh bin/nuhuh -rows "$(ROWS)" -rounds $(ROUNDS) -peer "$(PEER)"
