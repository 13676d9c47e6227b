// Package agent says what nuhuh needs to know of a coding agent's client, and
// does what all clients share: reading a stop hook's payload and a transcript.
//
// Each client has a package below this one, and a line in package clients.
package agent

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
)

// Client is a coding agent's program.
type Client struct {
	// Name is for --agent, Title for a sentence about the agent, and Product for one about the program.
	Name, Title, Product string
	// ConfigDir returns the folder of its own settings and sessions, or "" if there is no home folder.
	ConfigDir   func() string
	Transcripts Format
	Stops       Protocol
	Hook        Hook
	Unattended  Unattended
}

func (c *Client) String() string { return c.Name }

// MarshalText gives the client's name.
func (c *Client) MarshalText() ([]byte, error) { return []byte(c.Name), nil }

// Protocol is how a client talks to a stop hook.
type Protocol struct {
	// Read fills in what only this client sends, and reports whether the payload has its form.
	Read func(*Stop) bool
	// Borrows names a client whose hooks this one runs too, with its own payloads.
	Borrows string
	// Subagent, if set, returns the path of the transcript that is the stopping subagent's alone.
	Subagent func(*Stop) string
	// ProjectDir, if set, finds the project where the payload's cwd may not be it.
	ProjectDir func(*Stop) string
	// TracksTurns says that a turn has an ID, and that Stop.Active is set after every bounce.
	TracksTurns bool
	// SendsEarly says that the message comes in a payload of its own, before the stop.
	SendsEarly bool
	// WritesLate says that the hook may start before the final message is in the transcript.
	WritesLate bool
	// IsWritten, if set, reports whether the transcript has come up to the stop. Until then it may end in an older message.
	IsWritten func(*Stop) bool
	Reply     func(io.Writer, Answer)
}

// Hook is how a stop hook is installed in a client's settings.
type Hook struct {
	// Event is the main agent's stop. The hook goes on OtherEvents too.
	Event       string
	OtherEvents []string
	// Folder holds a project's settings. ReadsRoot says that the one at the repository's top counts wherever in it the client starts.
	Folder    string
	ReadsRoot bool
	// ProjectFile takes a project's private hook, SharedFile one that is committed, and UserFile a global one.
	ProjectFile, SharedFile, UserFile string
	Shape                             settings.Shape
	// Blank is what a new file holds besides the hook.
	Blank string
	// Plugin, if set, is the whole file, for a client that runs no commands. It has "GATE_COMMAND" where the command goes.
	Plugin string
	// Tell, if set, is the answer that shows the user a text, at %s, where that is not a systemMessage.
	Tell                     string
	TimeUnit, DefaultTimeout time.Duration
	WindowsPowerShell        bool
	// OffSwitch is the path of the setting that turns all hooks off when it is OffValue.
	OffSwitch []string
	OffValue  string
	// Advice is what the user still has to do or know after installing.
	Advice string
	// Problem, if set, says why the client would skip the hook in a settings file, or gives "".
	Problem func(path string) string
}

// Events lists all that the hook goes on.
func (h Hook) Events() []string { return append([]string{h.Event}, h.OtherEvents...) }

// Unattended is how the benchmark runs a client, asking for no permission and reporting to nobody. It is zero if it cannot.
type Unattended struct {
	// Args go before the prompt.
	Args func(baseURL string) []string
	Env  []string
	// KeyVariable and URLVariable are the client's own names for its key and, if it has one, its endpoint.
	KeyVariable, URLVariable string
	// Prepare is a shell script to run first.
	Prepare string
	// Sessions is a glob under the home folder. The main session is its first match.
	Sessions string
}

// Clients is a list of clients. A payload or transcript is offered to the last
// one first, since a newer client tends to copy an older one's format and add to it.
type Clients []*Client

// Named finds the client for a value of --agent. It gives nil for "".
func (all Clients) Named(name string) (*Client, error) {
	client := lists.Find(all, func(c *Client) bool { return c.Name == name })
	if client == nil && name != "" {
		return nil, fmt.Errorf("--agent %s names no client; use %s", name, all.Names())
	}
	return client, nil
}

// Unattended returns those that the benchmark can run.
func (all Clients) Unattended() Clients {
	return lists.Filter(all, func(c *Client) bool { return c.Unattended.Args != nil })
}

// Names lists the values of --agent, as in "a, b or c".
func (all Clients) Names() string { return all.oneOf(func(c *Client) string { return c.Name }) }

// Products lists the programs in the same way.
func (all Clients) Products() string { return all.oneOf(func(c *Client) string { return c.Product }) }

func (all Clients) oneOf(word func(*Client) string) string {
	names, last := lists.Map(all, word), len(all)-1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
