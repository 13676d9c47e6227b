.PHONY: api

# Fails on a change to a public package that breaks a program written against a release.
api:
	packaging/api
