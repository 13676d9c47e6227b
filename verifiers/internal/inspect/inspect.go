// Package inspect gathers the facts that need no command: about files, text, env keys, git
// and endpoints, and what may explain a red run. It says what is there, and decides nothing.
package inspect

import (
	"context"
	"net"
	"sync"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Transcript tells which files the agent's edit tool changed.
type Transcript interface {
	Edited(absolutePath string) (bool, error)
	EditedElsewhere(root, ending string) (string, error)
}

// Facts is what was found for one claim: a File, NoWork, Text, Code, Value, Dependency, Unchanged, Env, Commit, Push or Answer.
type Facts any

// Claims returns the facts for each claim, and nil for one that takes a command or has no check. transcript may be nil.
// For a pull request, nothing is asked that only the author's machine could answer.
func Claims(ctx context.Context, tree *work.Snapshot, claims []patterns.Claim, transcript Transcript, pullRequest bool) ([]Facts, error) {
	facts := make([]Facts, len(claims))
	search := newSearch(tree, claims)
	earlier := sync.OnceValue(func() map[string]string { return readEarlier(ctx, tree) })
	code := newCodebase(ctx, tree, claims, transcript)
	for i, claim := range claims {
		var err error
		switch claim.Type {
		case patterns.FileCreated, patterns.FileModified, patterns.FileGone:
			if claim.Subject == "" && claim.Within != nil {
				facts[i] = noWork(tree, claim, transcript, earlier)
			} else {
				facts[i], err = file(ctx, tree, claim, code.edits, earlier, transcript, pullRequest)
			}
		case patterns.TextAbsent:
			facts[i], err = search.text(ctx, claim)
		case patterns.CodeAdded, patterns.CodeRemoved:
			facts[i], err = code.named(claim)
		case patterns.ValueSet:
			facts[i], err = code.value(claim)
		case patterns.DependencyAdded:
			facts[i], err = code.dependency(claim)
		case patterns.FileUnchanged:
			facts[i], err = code.unchanged(claim)
		case patterns.EnvSet:
			facts[i] = env(ctx, tree, claim)
		case patterns.GitCommitted:
			facts[i], err = commit(ctx, tree, claim.Git)
		case patterns.GitPushed:
			if facts[i] = (Push{}); !pullRequest {
				facts[i], err = push(ctx, tree, claim.Git)
			}
		case patterns.EndpointWorks:
			if facts[i] = (Answer{}); !pullRequest {
				facts[i] = probe(ctx, claim, &net.Dialer{})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return facts, nil
}
