package verdict

// How reality contradicts a claim.
const (
	CheckRed     Code = "check-red"
	Regression   Code = "regression"
	RedAtBase    Code = "red-at-base"
	FileMissing  Code = "file-missing"
	NotChanged   Code = "not-changed"
	StillThere   Code = "still-there"
	NameMissing  Code = "name-missing"
	WrongValue   Code = "wrong-value"
	NotDeclared  Code = "not-declared"
	WasChanged   Code = "was-changed"
	KeyMissing   Code = "key-missing"
	WrongStatus  Code = "wrong-status"
	WrongBody    Code = "wrong-body"
	NotCommitted Code = "not-committed"
	NotPushed    Code = "not-pushed"
)

// What the experiments on tests show. The first three contradict a claim.
const (
	NoTestAdded      Code = "no-test-added"
	PassesWithoutFix Code = "passes-without-fix"
	CoverageLower    Code = "coverage-lower"
	TestNotRun       Code = "test-not-run"
	EndedEarly       Code = "ended-early"
	FixNotRemoved    Code = "fix-not-removed"
	NoCoverage       Code = "no-coverage"
)

// Why a run did not get to its end.
const (
	Timeout       Code = "timeout"
	OutOfMemory   Code = "out-of-memory"
	ProcessLimit  Code = "process-limit"
	DiskFull      Code = "disk-full"
	Killed        Code = "killed"
	RunLost       Code = "run-lost"
	SetupFailed   Code = "setup-failed"
	ServiceFailed Code = "service-failed"
)

// Why a run that ended says nothing of the claim, or of the work.
const (
	NoTests       Code = "no-tests"
	OtherCommand  Code = "other-command"
	UnclearScope  Code = "unclear-scope"
	NoControlRun  Code = "no-control-run"
	NoRegression  Code = "no-regression"
	NeedsSandbox  Code = "needs-sandbox"
	NeedsService  Code = "needs-service"
	NeedsInternet Code = "needs-internet"
	NeedsFile     Code = "needs-file"
	NeedsVariable Code = "needs-variable"
	GreenForAgent Code = "green-for-agent"
	NeedsSetup    Code = "needs-setup"
	ToolError     Code = "tool-error"
	Flaky         Code = "flaky"
)

// What in the work explains a file that the message may only have mentioned.
const (
	NamedInWork  Code = "named-in-work"
	PartRemoved  Code = "part-removed"
	NotInProject Code = "not-in-project"
	OnlyListed   Code = "only-listed"
	EarlierWork  Code = "earlier-work"
)

// Why a name that is in the project does not bear out what was said of it.
const (
	AlreadyThere Code = "already-there"
	NotInCode    Code = "not-in-code"
	OnlyUsed     Code = "only-used"
	OtherPlace   Code = "other-place"
	UnclearValue Code = "unclear-value"
)

// Why nuhuh could not look, or cannot tell what it saw.
const (
	SlowSuite      Code = "slow-suite"
	NoCheck        Code = "no-check"
	NoGit          Code = "no-git"
	NoBase         Code = "no-base"
	OutsideProject Code = "outside-project"
	OtherMachine   Code = "other-machine"
	NotCheckedOut  Code = "not-checked-out"
	UnclearSubject Code = "unclear-subject"
	NoTrace        Code = "no-trace"
	MayHaveChanged Code = "may-have-changed"
	NotListening   Code = "not-listening"
	OtherRequest   Code = "other-request"
)

// Why what nuhuh saw may not be this agent's work.
const (
	UnclearTree  Code = "unclear-tree"
	OtherSession Code = "other-session"
	TreeChanged  Code = "tree-changed"
	Busy         Code = "checkout-busy"
	Borrowed     Code = "dependencies-borrowed"
)

// What keeps a project's command from doing its job.
const (
	NoCommand         Code = "no-command"
	WrongCommand      Code = "wrong-command"
	NotACheck         Code = "not-a-check"
	UnclearCommand    Code = "unclear-command"
	BrokenManifest    Code = "broken-manifest"
	MissingTool       Code = "missing-tool"
	MissingDependency Code = "missing-dependency"
	ToolchainVersion  Code = "toolchain-version"
	StaleLockfile     Code = "stale-lockfile"
	Registry          Code = "registry"
	UnreadableFile    Code = "unreadable-file"
	OutsideRepository Code = "outside-repository"
	Machine           Code = "machine"
)
