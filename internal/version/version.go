// Package version names this build of pawl.
package version

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// String gives the release, or the module's version, or "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
