package project

import "github.com/nuhuh-dev/nuhuh/sandbox"

// Preparation is a set-up step that could reach the user's data, and so runs only in a container with no network.
type Preparation struct {
	// Line is what a person would type.
	Line string
	Step sandbox.Step
	// Optional is set for one that the checks may do without. Its failure then counts only beside a red check.
	Optional bool
}

// Guess is a well-known step that the project seems to need.
func Guess(dir, line string) Preparation {
	return Preparation{Line: line, Step: sandbox.Step{Args: ShellArgs(line, true), Dir: dir}, Optional: true}
}
