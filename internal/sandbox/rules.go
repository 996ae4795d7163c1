// Package sandbox says which files a command may write and read, and has the
// system enforce that: with Landlock on Linux, and a Seatbelt profile on macOS.
// It guards against accidents, not against a hostile program: the network stays open.
package sandbox

import (
	"cmp"
	"slices"
)

// Rules say which files a command may write and read.
//
// Each path stands for all that lies under it. Where paths nest, the deepest
// decides, and a path that is both allowed and denied is allowed.
type Rules struct {
	// Writable is all that can be written. Paths that are absent when a command starts are skipped.
	Writable []string
	// ReadOnly makes exceptions to Writable.
	ReadOnly []string
	// Unreadable holds files that can be neither read nor run. Their names can still be listed.
	Unreadable []string
	// Readable makes exceptions to Unreadable, and so does Writable.
	Readable []string
}

// Resolved gives the rules with absolute paths that hold no symlink, as Apply needs them.
func (r Rules) Resolved() Rules {
	return Rules{
		Writable:   ResolveAll(r.Writable),
		ReadOnly:   ResolveAll(r.ReadOnly),
		Unreadable: ResolveAll(r.Unreadable),
		Readable:   ResolveAll(r.Readable),
	}
}

// rule allows or denies one kind of access under a path.
type rule struct {
	path  string
	allow bool
}

// ruleList is ordered so that the last rule over a path decides.
type ruleList []rule

func (r Rules) writeRules() ruleList { return newRuleList(r.Writable, r.ReadOnly) }

func (r Rules) readRules() ruleList {
	return newRuleList(slices.Concat([]string{"/"}, r.Readable, r.Writable), r.Unreadable)
}

func newRuleList(allowed, denied []string) ruleList {
	var all ruleList
	for _, path := range denied {
		all = append(all, rule{path: path})
	}
	for _, path := range allowed {
		all = append(all, rule{path: path, allow: true})
	}
	slices.SortStableFunc(all, func(a, b rule) int { return cmp.Compare(len(a.path), len(b.path)) })
	return all
}
