package verdict

// What keeps a project's command from doing its job.
const (
	NoCommand         Code = "no-command"
	WrongCommand      Code = "wrong-command"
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
