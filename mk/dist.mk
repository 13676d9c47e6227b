.PHONY: dist

# TARGETS narrows the build, as in TARGETS=linux/amd64. VERSION names a source tree that has no git history.
dist:
	GO='$(GO)' TARGETS='$(TARGETS)' VERSION='$(VERSION)' packaging/dist '$(or $(DIST),dist)'
