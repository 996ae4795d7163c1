package proc

import (
	"cmp"
	"slices"
	"strconv"
)

// processInfo is what the system says of a process.
type processInfo struct {
	parent, group int
	born          int64
	dead          bool // but not yet reaped
}

// identity names a process. Unlike a pid, it never comes to mean another one.
type identity struct {
	pid  int
	born int64
}

// withDescendants returns the known processes that are in the table, with their
// descendants and the members of the groups that they lead, ordered by pid.
func withDescendants(known []identity, table map[int]processInfo) []identity {
	found := map[int]bool{}
	var family []identity
	for grown := true; grown; {
		grown = false
		for pid, info := range table {
			p := identity{pid, info.born}
			if !found[pid] && (found[info.parent] || found[info.group] || slices.Contains(known, p)) {
				found[pid], grown = true, true
				family = append(family, p)
			}
		}
	}
	slices.SortFunc(family, func(a, b identity) int { return cmp.Compare(a.pid, b.pid) })
	return family
}

// numbers returns the words that are numbers.
func numbers(words []string) (found []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}
