package proc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// identity outlasts the recycling of a pid.
type identity struct {
	pid  int
	born int64
}

// A warden's lock file holds its marker, and then a line for each descendant
// that it knew at its last census. macOS needs those lines: it hides the
// environment of its own programs, and with it the marker.

func lockRecord(m marker, descendants []identity) []byte {
	record := []byte(m.String())
	for _, p := range descendants {
		record = fmt.Appendf(record, "\n%d %d", p.pid, p.born)
	}
	return record
}

func parseLockRecord(record []byte) (m marker, descendants []identity, ok bool) {
	lines := strings.Split(string(record), "\n")
	for _, line := range lines[1:] {
		var p identity
		if _, err := fmt.Sscan(line, &p.pid, &p.born); err == nil {
			descendants = append(descendants, p)
		}
	}
	m, ok = parseMarker(lines[0])
	return m, descendants, ok
}

// withDescendants returns the known processes that are in the table, with their
// descendants and the members of the groups that they lead.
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
	slices.SortFunc(family, byPID)
	return family
}

func byPID(a, b identity) int { return cmp.Compare(a.pid, b.pid) }

func numbers(words []string) (found []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}
