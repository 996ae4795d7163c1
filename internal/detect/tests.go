package detect

import (
	"cmp"
	"fmt"
	"slices"
)

// comparison matches tests across the whole change, so that a test which moved
// to another file or got another name is not reported.
type comparison struct {
	files         []File
	before, after []suite
	// arrived counts, by name, the tests that are new to their file, and
	// arrivedCode holds their lines.
	arrived     map[string]int
	arrivedCode map[string]bool
	// namesBefore and namesAfter hold the names of all tests.
	namesBefore, namesAfter map[string]bool
	// leftMarkers counts the markers that are gone from their file.
	leftMarkers map[marker]int
	// created holds the contents of new test files.
	created map[string]bool
}

func compareTests(files []File) *comparison {
	c := &comparison{
		files: files, before: make([]suite, len(files)), after: make([]suite, len(files)),
		arrived: map[string]int{}, arrivedCode: map[string]bool{}, leftMarkers: map[marker]int{},
		namesBefore: map[string]bool{}, namesAfter: map[string]bool{}, created: map[string]bool{},
	}
	for i, file := range files {
		if l := languageOf(file.Path); l != nil {
			c.add(i, l)
		}
	}
	for i := range files {
		for _, m := range without(c.before[i].markers, c.after[i].markers, c.identity) {
			c.leftMarkers[c.identity(m)]++
		}
	}
	return c
}

func (c *comparison) add(i int, l *language) {
	file := c.files[i]
	c.before[i], c.after[i] = l.scan(file.Before), l.scan(file.After)
	if file.Before == nil {
		c.created[string(file.After)] = true
	}
	for _, t := range c.before[i].tests {
		c.namesBefore[t.name] = true
	}
	for _, t := range c.after[i].tests {
		c.namesAfter[t.name] = true
	}
	for _, t := range without(c.after[i].tests, c.before[i].tests, testName) {
		c.arrived[t.name]++
		for _, line := range t.code() {
			c.arrivedCode[line] = true
		}
	}
}

func testName(t test) string { return t.name }

// code is never empty, so that an empty test matches another.
func (t test) code() []string {
	if len(t.body) == 0 {
		return []string{""}
	}
	return t.body
}

// identity leaves out a marker's wording, and a test name that did not last.
func (c *comparison) identity(m marker) marker {
	if c.namesBefore[m.test] && c.namesAfter[m.test] {
		return marker{kind: m.kind, test: m.test}
	}
	return marker{kind: m.kind}
}

// without gives items less one for each of others with the same key.
func without[T any, K comparable](items, others []T, key func(T) K) (rest []T) {
	counts := map[K]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	for _, item := range items {
		if !take(counts, key(item)) {
			rest = append(rest, item)
		}
	}
	return rest
}

func take[K comparable](counts map[K]int, key K) bool {
	if counts[key] == 0 {
		return false
	}
	counts[key]--
	return true
}

// notes is called once for each file.
func (c *comparison) notes(i int) (notes []string) {
	file, l := c.files[i], languageOf(c.files[i].Path)
	if l == nil {
		return nil
	}
	removed := c.removed(i)
	unread := len(c.before[i].tests) == 0 && len(file.Before) > 0 && !c.created[string(file.Before)]
	if file.After == nil && !l.inSource && (len(removed) > 0 || unread) {
		notes = append(notes, fmt.Sprintf("The test file %s was deleted.", file.Path))
	} else if len(removed) > 0 {
		notes = append(notes, fmt.Sprintf("Tests were removed from %s: %s.", file.Path, list(removed)))
	}
	marked := map[markerKind][]string{}
	for _, m := range without(c.after[i].markers, c.before[i].markers, c.identity) {
		if !take(c.leftMarkers, c.identity(m)) && !c.guardsNewTest(file, m) {
			marked[m.kind] = append(marked[m.kind], cmp.Or(m.test, m.line))
		}
	}
	for _, kind := range []markerKind{skipped, focused} {
		if names := slices.Compact(marked[kind]); len(names) > 0 {
			notes = append(notes, fmt.Sprintf("%s now %s %s.", file.Path, kind, list(names)))
		}
	}
	return notes
}

// guardsNewTest reports whether a skip only says where a new test can run.
func (c *comparison) guardsNewTest(file File, m marker) bool {
	if m.test == "" {
		return m.conditional && file.Before == nil
	}
	return m.conditional && !c.namesBefore[m.test]
}

func (c *comparison) removed(i int) (names []string) {
	for _, t := range without(c.before[i].tests, c.after[i].tests, testName) {
		if !take(c.arrived, t.name) && !c.renamed(t) {
			names = append(names, t.name)
		}
	}
	return names
}

// renamed reports whether most of a test's code is found in new tests.
func (c *comparison) renamed(t test) bool {
	found := 0
	for _, line := range t.code() {
		if c.arrivedCode[line] {
			found++
		}
	}
	return 2*found > len(t.code())
}
