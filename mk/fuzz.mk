# How long each target runs, and a pattern that picks targets by name.
FUZZTIME ?= 3m
FUZZ ?= .

.PHONY: fuzz

# go test fuzzes one target at a time. What fails is saved in the package's testdata/fuzz, and is a test from then on.
fuzz:
	@listing=$$($(GO) test -list '^Fuzz' ./...) || { echo "$$listing"; exit 1; }; \
	targets=$$(echo "$$listing" | awk -v wanted='$(FUZZ)' \
		'/^Fuzz/ && $$1 ~ wanted { names[n++] = $$1 } /^ok/ { while (n) print $$2 "," names[--n] }'); \
	[ -n "$$targets" ] || { echo "No fuzz target matches $(FUZZ)."; exit 1; }; \
	for target in $$targets; do \
		echo "$${target#*,} in $${target%,*}"; \
		$(GO) test -run '^$$' -fuzz "^$${target#*,}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $(TESTFLAGS) "$${target%,*}" || exit; \
	done
