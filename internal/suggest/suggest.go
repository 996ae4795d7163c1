// Package suggest finds the known word that a mistyped one was meant to be.
package suggest

import "strings"

// Closest gives the candidate within a typo or two of word, if there is one.
func Closest[S ~string](word S, candidates []S) (S, bool) {
	typed := []rune(strings.ToLower(string(word)))
	var best S
	limit := min(2, len(typed)/3) + 1
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(string(candidate)))
		if max(len(known)-len(typed), len(typed)-len(known)) >= limit {
			continue
		}
		if d := distance(typed, known); d < limit {
			best, limit = candidate, d
		}
	}
	return best, best != ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
// It is written out because discovery may import nothing but the YAML parser.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := last[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			row[j] = min(substitute, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
