// Package check takes a message to its receipt. The command, the gate, CI and the benchmark all come through here.
package check

import (
	"context"
	"errors"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// maxMessageBytes is far above anything that an agent says in one message.
const maxMessageBytes = 16 << 20

var errMessageTooLarge = errors.New("the message is over 16 MiB; pass only the agent's final message")

// Request is a message and how to check it.
type Request struct {
	// Dir is the folder that the agent worked in.
	Dir     string
	Message string
	// Again are claims of an earlier message, to verify after this one's.
	Again []patterns.Claim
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
	// Settings win over the files'. They are the user's own, so they may open the sandbox.
	Settings config.Config

	// Implied reads the message as "I broke nothing" too, unless it admits a failure.
	// Whether it says "Done" is the caller's question.
	Implied bool
	// PullRequest marks untrusted work from another machine: configuration comes from the base alone.
	PullRequest bool
	// AuthorsTree says that the folder is nonetheless as its author left it, uncommitted changes and all.
	AuthorsTree bool
	// Progress, if set, is told of each long step. Calls may overlap.
	Progress func(line string)
}

// Run verifies the message. With no claim in it, Run starts no process and dials no engine.
// When ctx ends it cleans up and returns ctx's error. Any error is a sentence for the user.
func Run(ctx context.Context, request Request) (receipt.Receipt, error) {
	if len(request.Message) > maxMessageBytes {
		return receipt.Receipt{}, errMessageTooLarge
	}
	var claims []patterns.Claim
	implied := request.Implied && !patterns.AdmitsFailure(request.Message)
	if !request.PullRequest {
		var err error
		if claims, err = Claims(request.Dir, request.Message); err != nil || len(claims)+len(request.Again) == 0 && !implied {
			return receipt.New(nil), err
		}
	}

	project, err := Open(ctx, request)
	if err != nil {
		return receipt.Receipt{}, err
	}
	defer project.Close()
	if request.PullRequest {
		claims = patterns.Extract(request.Message, project.settings.Extras()...)
	}
	options := project.Options()
	options.Implied = implied
	verdicts, err := verifiers.Verify(ctx, project.Work, append(claims, request.Again...), options)
	if err != nil {
		return receipt.Receipt{}, err
	}
	for i, verdict := range verdicts {
		if verdict.Command != "" {
			verdicts[i].Warnings = append(verdicts[i].Warnings, project.warnings...)
		}
	}
	return receipt.New(verdicts), nil
}

// Claims extracts a message's claims, with the patterns that are configured for dir. It starts no process.
func Claims(dir, message string) ([]patterns.Claim, error) {
	if len(message) > maxMessageBytes {
		return nil, errMessageTooLarge
	}
	user, err := config.User()
	if err != nil {
		return nil, err
	}
	file, err := readProjectFile(dir)
	if err != nil {
		return nil, err
	}
	claims := patterns.Extract(message, file.settings.Over(user).Extras()...)
	if len(claims) > patterns.MaxClaims {
		return nil, verifiers.ErrTooManyClaims
	}
	return claims, nil
}

// RedactedClaims is Claims for showing: the claims keep only their JSON fields, with no secret in them.
func RedactedClaims(ctx context.Context, dir, message string) ([]patterns.Claim, error) {
	claims, err := Claims(dir, message)
	if err != nil || len(claims) == 0 {
		return nil, err
	}
	work, err := verifiers.OpenWork(ctx, dir, verifiers.Start{})
	if err != nil {
		return nil, err
	}
	defer work.Close()
	return verifiers.Redacted(ctx, work, claims), nil
}
