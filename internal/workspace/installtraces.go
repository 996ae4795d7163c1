package workspace

import "path"

// installTraces are what an install leaves beside the dependencies: its log, and a lock file that is not committed.
var installTraces = []string{"*.log", "*.lock", "*.lockb", "package-lock.json", "pnpm-lock.yaml"}

// mayHoldCode is false for a path that set-up left and that does not go out of date when the source changes.
func mayHoldCode(name string) bool { return !matchesAny(path.Base(name), installTraces) }
