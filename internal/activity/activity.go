// Package activity is what a session did and where, as package agent tells it to the verifiers.
package activity

import (
	"context"
	"iter"
	"time"
)

// Act is a prompt, a shell command or an edit.
type Act struct {
	// At may be zero.
	At time.Time
	// Prompt marks the start of a turn.
	Prompt bool
	// Line is a shell command that began in the folder Dir.
	Line, Dir string
	// Edited is the absolute path of a file that an edit tool changed, or is changing.
	Edited string
}

// Session is one agent with its subagents.
type Session interface {
	// Acts yields the latest acts, newest first. It ends early where the transcript cannot be read.
	Acts() iter.Seq[Act]
	// Others yields the other sessions in the checkout at root that were active since a moment.
	Others(ctx context.Context, root string, since time.Time) iter.Seq[Session]
}
