// Package sandbox runs a project's commands, on the host or in a throwaway
// container, behind one interface.
package sandbox

import (
	"context"
	"io"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
)

// Folders inside a container. All are writable by the job's user, and all but TimelessDir are there from the start.
const (
	// WorkDir holds the tree.
	WorkDir = "/sandbox/work"
	// CacheDir is where layers leave package stores, tools and compiled output.
	CacheDir = "/sandbox/cache"
	// TimelessDir is for caches that go by content. Elsewhere in a layer, dates
	// in the future are reset so that the tree looks newer; here they are left.
	TimelessDir = CacheDir + "/timeless"
	// PrivateDir holds a layer's Private files and is never kept.
	PrivateDir = "/tmp/private"
	// HomeDir is $HOME. It starts empty and is never kept.
	HomeDir = "/tmp/home"
)

// Runner runs jobs. It is safe for concurrent use.
type Runner interface {
	// Run returns one Result for each step, More's too. An error means that the job proved
	// nothing; it is a *SetupError when an image, a layer or a service could not be had.
	Run(ctx context.Context, job Job) (Report, error)
}

// Job is a list of commands that share one set-up. The host runner works in
// Tree.Root itself and reads only Tree.Root, Steps, More and Env.
type Job struct {
	Tree Tree
	// Steps run in order, each whatever became of the one before.
	Steps []Step
	// More, if set, is given the last result, and returns another step to run in the same place, or nil.
	// Together its steps should take no longer than the last of Steps may.
	More func(last Result) *Step
	// Env holds NAME=value pairs for every step.
	Env []string

	Image images.Spec
	// Layers are built in order, each over those before it, and lie under the tree.
	// What the steps write over them is thrown away.
	Layers []Layer
	// Services run beside the steps, which wait until they are ready. They cannot be had with Network.
	Services []Service
	// Mounts need an engine that shares this machine's disk.
	Mounts []Mount
	// Network gives the steps this machine's network, localhost included. An engine
	// in a virtual machine gives that machine's, and one on another machine its bridge.
	Network bool
	Limits  Limits
}

// Tree is the set of files that a container gets in WorkDir.
type Tree struct {
	// Root is an absolute folder on this machine. Nothing outside it is read.
	Root string
	// Files are slash-separated paths under Root. Modes and symlinks are kept; one that has vanished is passed over.
	Files []string
	// Optional are those of Files, sorted, that must not fail a job. One that cannot be read is left out, and one that shrinks is padded.
	Optional []string
	// Lasting are those of Files that may be kept in a layer, so that a later job sends only what has changed. They hold no secret.
	Lasting []string
	// Added maps further paths to their content. It wins over Files.
	Added map[string][]byte
}

// Step is one command.
type Step struct {
	// Args is the program and its arguments; no shell reads them.
	Args []string
	// Dir is slash-separated and relative to the tree.
	Dir string
	// Env holds NAME=value pairs.
	Env []string
	// Path lists folders to put ahead of PATH.
	Path    []string
	Timeout time.Duration
	// Output, if set, gets standard output and error, merged and byte for byte.
	Output io.Writer
	// Reports names files to bring back in Result.Reports. Each is slash-separated and relative to
	// the tree, not to Dir, and may have the wildcards *, ? and **. A layer's step brings back none.
	Reports []string
	// Renews has one of More's steps find new services, after which those of Job.Steps that have Fills set run again.
	// Its Duration includes that. If one of them then fails, the job ends without this step.
	Renews, Fills bool
}

// Layer is cached set-up work, such as fetched or compiled dependencies. It is
// built once, in a container of its own, and never changes afterwards.
type Layer struct {
	// Purpose completes progress lines and errors: "fetching npm packages".
	Purpose string
	// Key changes whenever the result would. The image and the keys of the layers below are added to it.
	Key  string
	Tree Tree
	// Steps run in order; the first that fails discards the layer.
	Steps []Step
	// Keep lists the paths under WorkDir that stay in the layer. All of CacheDir stays.
	Keep []string
	// Network is for fetching. A layer that needs it is not built when offline.
	Network bool
	// Loopback says that Private names a proxy on this machine's loopback, which the fetch must reach.
	Loopback bool
	// Borrows, if set, makes the layer in place of Steps.
	Borrows *Loan
	// Private maps names under PrivateDir to content, such as registry credentials.
	Private map[string][]byte
	// Optional marks a layer that only saves time: when it cannot be built, the job runs without it.
	Optional bool
}

// Mount shows a folder of this machine in the container, read-only.
type Mount struct {
	Source string
	Target string
}

// Limits caps a container. Zero means the default.
type Limits struct {
	MemoryBytes int64
	Processes   int64
}

// Report is what a job did.
type Report struct {
	Results []Result
	// Place is nil for a run on the host.
	Place *Place
	// Services has one for each of the job's.
	Services []StartedService
}

// Place names where a container ran.
type Place struct {
	Engine string `json:"engine"`
	Image  string `json:"image"`
	Digest string `json:"digest"`
}

// Ending says how a step stopped. Only Exited says anything about the project.
type Ending int

// The ways a step can stop.
const (
	Exited Ending = iota
	// NotStarted means that the program was missing or could not be executed.
	NotStarted
	TimedOut
	OutOfMemory
	OutOfProcesses
	OutOfDisk
)

// Result is what one step did.
type Result struct {
	Ending   Ending
	ExitCode int
	Duration time.Duration
	// Tail is the end of the output, at most 64 KiB.
	Tail []byte
	// BlockedConnections counts the connections that were refused or had no
	// route, as the kernel saw them. It is 0 on the host and with Job.Network.
	BlockedConnections int
	// OtherLoopback is set when the step had the network, and its localhost need not be this machine's.
	OtherLoopback bool
	// EngineMemory is all that the engine has, in bytes. It is set when only more of that, and no higher limit, would give the step much more.
	EngineMemory int64
	// Reports has the content of the regular files that Step.Reports names and that
	// this step made or changed, by their paths in the tree. No link is followed.
	Reports map[string][]byte
	// ReportsIncomplete is set when one is left out: it could not be read, or together they are over 64 MiB.
	ReportsIncomplete bool
}

// SetupError means that a job's image, or one of its layers or services, could not be had.
type SetupError struct {
	// Purpose is the layer's, "pulling <image>" or "the service <name>".
	Purpose string
	// Tail is the end of the failed step's output, if a step failed.
	Tail []byte
	Err  error
}

func (e *SetupError) Error() string { return e.Purpose + ": " + e.Err.Error() }

func (e *SetupError) Unwrap() error { return e.Err }
