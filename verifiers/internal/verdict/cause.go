// Package verdict holds the answers to claims and their causes. Code decides by a cause's
// Code and never by its words, which are put together last, for display.
package verdict

import "errors"

// Code names a kind of cause. It is the JSON's "cause", so a code that was released keeps its spelling.
type Code string

// Cause is why a claim is not verified, or why a run proves nothing. As an error it is its own sentence.
type Cause struct {
	Code Code
	Text
}

// Because makes a cause of this kind. The sentence gives the facts and then the cure.
func (c Code) Because(format string, args ...any) *Cause {
	return &Cause{c, Say(format, args...)}
}

func (c *Cause) Error() string { return c.String() }

// Unless gives an error as a cause of this kind, unless it holds a cause with a code of its own.
func (c Code) Unless(err error) *Cause {
	if cause, ok := errors.AsType[*Cause](err); ok {
		c = cause.Code
	}
	return c.Because("%s", err)
}
