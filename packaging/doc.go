// Package packaging holds what ships besides the program, and the tests for it:
// the release script, the GitHub Action's steps and the GitLab template.
package packaging
