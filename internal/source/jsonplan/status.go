package jsonplan

import (
	"slices"
	"strings"
)

// The words that planning tools use for a finished task, and for priorities from the highest down.
var (
	DoneStatuses = []string{"done", "completed", "complete"}
	Priorities   = []string{"critical", "high", "medium", "low"}
)

// IsStatus reports whether status is among the given ones, whatever its case and separators.
func IsStatus(status string, among []string) bool {
	return slices.ContainsFunc(among, func(s string) bool { return sameKey(s, status) })
}

// PriorityRank gives a word's position in Priorities. An unknown word ranks as medium.
func PriorityRank(priority string) (rank int, known bool) {
	rank = slices.Index(Priorities, strings.ToLower(priority))
	if rank < 0 {
		return slices.Index(Priorities, "medium"), false
	}
	return rank, true
}
