package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase starts every profile. ps is setuid, so it cannot start in a
// sandbox. The names of terminals and open descriptors are not known ahead.
const seatbeltBase = `(version 1)
(allow default)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))
`

// SeatbeltOptions gives the options by which macOS's sandbox-exec applies the
// rules. Paths are passed as parameters, so that none is read as profile text.
// In a profile, the last rule that matches decides.
func (r Rules) SeatbeltOptions() []string {
	var options []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	add := func(operations string, each rule) {
		parameter := fmt.Sprintf("P%d", len(options)/2)
		options = append(options, "-D", parameter+"="+each.path)
		verdict := "deny"
		if each.allow {
			verdict = "allow"
		}
		fmt.Fprintf(&profile, "(%s %s (subpath (param %q)))\n", verdict, operations, parameter)
	}

	for _, each := range r.writeRules() {
		add("file-write*", each)
	}
	for _, each := range r.readRules() {
		// Everything else is readable by default.
		if WithinAny(each.path, r.Unreadable) {
			add("file-read-data process-exec", each)
		}
	}
	if len(r.Unreadable) > 0 {
		profile.WriteString("(allow file-read-data (vnode-type DIRECTORY))\n")
	}
	return append(options, "-p", profile.String())
}
