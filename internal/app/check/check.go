// Package check takes a message to its receipt. The command, the gate, CI and the benchmark all come through here.
package check

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxMessageBytes is far above anything that an agent says in one message.
const maxMessageBytes = 16 << 20

const maxQuoteLength = 300

var errMessageTooLarge = errors.New("the message is over 16 MiB; pass only the agent's final message")

// Request is a message and how to check it.
type Request struct {
	// Dir is the folder that the agent worked in.
	Dir     string
	Message string
	// Session, if set, tells when the work began and what the agent ran.
	Session *agent.Session
	// Started stands in for the session's start where there is no transcript.
	Started time.Time
	// Base names the commit that the work began from. It wins over a start time.
	Base string

	// Sandbox runs the commands in containers of Engine: "docker", "containerd", or "" for whichever answers.
	Sandbox bool
	Engine  string
	Offline bool
	// Deadline, if set, ends the runs, and keeps what is known by then. See verifiers.Options.
	Deadline time.Time
	// Builder and SkipWait are as in sandbox.Options.
	Builder  []string
	SkipWait bool
	// Settings win over the files'. They are the user's own, so they may open the sandbox.
	Settings config.Config

	// Implied reads the message as "I broke nothing" too, less what it admits.
	// Whether it says "Done" is the caller's question.
	Implied bool
	// Version, if set, goes on the receipt, with the time and the commits.
	Version string
	// PullRequest marks untrusted work from another machine: configuration comes from the base alone.
	PullRequest bool
	// AuthorsTree says that the folder is nonetheless as its author left it, uncommitted changes and all.
	AuthorsTree bool
	// Progress, if set, is told of each long step. Calls may overlap.
	Progress func(line string)
}

// Run verifies the message. With nothing to report on, Run runs no command and dials no engine.
// When ctx ends it cleans up and returns ctx's error. Any error is a sentence for the user.
func Run(ctx context.Context, request Request) (receipt.Receipt, error) {
	var reading patterns.Reading
	var err error
	if !request.PullRequest {
		if reading, err = Read(request.Dir, request.Message); err != nil {
			return receipt.Receipt{}, err
		} else if len(reading.Claims)+len(reading.Work) == 0 && !request.Implied && request.Version == "" {
			return withUnchecked(nil, reading, func() (verifiers.Redactor, error) { return Redactor(ctx, request.Dir, nil) })
		}
	}
	began := time.Now()
	project, err := Open(ctx, request)
	if err != nil {
		return receipt.Receipt{}, err
	}
	defer project.Close()
	if request.PullRequest { // Its patterns come from the base.
		reading, err = read(request.Message, project.settings.Extras())
	}
	identity := func() verifiers.Identity { return verifiers.Identity{} }
	if err == nil && request.Version != "" {
		identity, err = project.Work.Identify(ctx)
	}
	if err != nil {
		return receipt.Receipt{}, err
	}
	go identity() // A large tree is hashed while its checks run.
	result, err := project.Verify(ctx, reading, project.Options())
	return result.Stamped(request.Version, began, identity()), err
}

// Verify checks a message that has been read. The caller may have added claims, and changed the project's Options.
func (p *Project) Verify(ctx context.Context, reading patterns.Reading, options verifiers.Options) (_ receipt.Receipt, err error) {
	var verdicts []verifiers.Verdict
	if claims := slices.Concat(reading.Claims, reading.Work); len(claims) > 0 || options.Implied {
		options.Admitted, options.Implemented, options.Wired = reading.Admitted, reading.Implemented, reading.Wired
		if verdicts, err = verifiers.Verify(ctx, p.Work, claims, options); err != nil {
			return receipt.Receipt{}, err
		}
	}
	unsaid := lists.Filter(p.warnings, func(w verifiers.Warning) bool { return w.Code == HookRemoved })
	for i, verdict := range verdicts {
		if verdict.Command != "" {
			verdicts[i].Warnings, unsaid = append(verdicts[i].Warnings, p.warnings...), nil
		}
	}
	if len(verdicts) > 0 {
		verdicts[0].Warnings, unsaid = append(verdicts[0].Warnings, unsaid...), nil
	}
	reading.Unchecked = lists.AppendNew(slices.Clip(reading.Unchecked), passedOver(reading.Claims, verdicts)...)
	result, err := withUnchecked(verdicts, reading, func() (verifiers.Redactor, error) { return p.Work.Redactor(ctx, reading.Claims), nil })
	result.OtherWarnings = unsaid
	return result, err
}

// passedOver quotes the claims that were taken for talk, unless they only name something.
func passedOver(claims []patterns.Claim, verdicts []verifiers.Verdict) (quotes []string) {
	answered := map[int]bool{}
	for _, verdict := range verdicts {
		if !verdict.Implied {
			answered[verdict.ClaimIndex] = true
		}
	}
	for i, claim := range claims {
		if claim.Tentative && !claim.Mentioned && !claim.Bare && !answered[i] {
			quotes = append(quotes, claim.Quote)
		}
	}
	return quotes
}

// withUnchecked makes the receipt. It looks for the project's secrets only if there is something to list.
func withUnchecked(verdicts []verifiers.Verdict, reading patterns.Reading, open func() (verifiers.Redactor, error)) (receipt.Receipt, error) {
	whole := receipt.New(verdicts)
	if len(reading.Unchecked) == 0 {
		return whole, nil
	}
	redactor, err := open()
	if err != nil {
		return receipt.Receipt{}, err
	}
	for _, quote := range reading.Unchecked {
		whole.Unchecked = append(whole.Unchecked, receipt.Statement{Quote: redactor.Line(quote, maxQuoteLength)})
	}
	return whole, nil
}

// Read reads a message with the patterns that are configured for dir, and any further ones. It starts no process.
func Read(dir, message string, further ...patterns.Extra) (patterns.Reading, error) {
	settings, err := currentSettings(dir)
	if err != nil {
		return patterns.Reading{}, err
	}
	return read(message, append(settings.Extras(), further...))
}

// currentSettings lays the project's file, as it is now, over the user's.
func currentSettings(dir string) (config.Config, error) {
	user, err := config.User()
	if err != nil {
		return user, err
	}
	file, err := readProjectFile(dir)
	return file.settings.Over(user), err
}

func read(message string, extras []patterns.Extra) (patterns.Reading, error) {
	if len(message) > maxMessageBytes {
		return patterns.Reading{}, errMessageTooLarge
	}
	reading := patterns.Read(message, extras...)
	if len(reading.Claims) > patterns.MaxClaims {
		return patterns.Reading{}, verifiers.ErrTooManyClaims
	}
	return reading, nil
}

// Redactor hides the values in the project's env files, and those that the claims spell out.
func Redactor(ctx context.Context, dir string, claims []patterns.Claim) (verifiers.Redactor, error) {
	work, err := verifiers.OpenWork(ctx, dir, verifiers.Start{})
	if err != nil {
		return nil, err
	}
	defer work.Close()
	return work.Redactor(ctx, claims), nil
}

// RedactedClaims returns a message's claims for showing: with only their JSON fields, and no secret in them.
func RedactedClaims(ctx context.Context, dir, message string) ([]patterns.Claim, error) {
	reading, err := Read(dir, message)
	if err != nil || len(reading.Claims) == 0 {
		return nil, err
	}
	work, err := verifiers.OpenWork(ctx, dir, verifiers.Start{})
	if err != nil {
		return nil, err
	}
	defer work.Close()
	return verifiers.Redacted(ctx, work, reading.Claims), nil
}
