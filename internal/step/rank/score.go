package rank

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// signal is a set of reasons to rank a document up or down.
type signal uint16

const (
	pathMentioned signal = 1 << iota
	nameMentioned
	nameMatches
	folderMatches
	headingMatches
	planName
	planFolder
	planHeading
	readme
	boilerplate
	setAside
)

// A document that the instruction names outranks any that it does not.
var weights = [...]struct {
	signal signal
	points int
	reason string
}{
	{pathMentioned, 420, "the instruction gives its path"},
	{nameMentioned, 300, "the instruction gives its name"},
	{nameMatches, 50, "its name has a word of the instruction"},
	{folderMatches, 25, "its folder has a word of the instruction"},
	{headingMatches, 25, "a heading has a word of the instruction"},
	{planName, 25, "named like a plan or spec"},
	{planFolder, 15, "in a docs, specs or plans folder"},
	{planHeading, 12, "has headings of a plan or spec"},
	{readme, 8, "a README"},
	{boilerplate, -30, "a standard project file"},
	{setAside, -40, "archived, vendored or test data"},
}

const (
	basePoints     = 100
	pointsPerLevel = 4
	maxLevels      = 7
	maxPoints      = 700
)

type document struct {
	path     string
	signals  signal
	points   int
	headings []string
}

func (d *document) depth() int { return min(strings.Count(d.path, "/"), maxLevels) }

func (d *document) setPoints() {
	d.points = basePoints - pointsPerLevel*d.depth()
	for _, w := range weights {
		if d.signals&w.signal != 0 {
			d.points += w.points
		}
	}
}

func (d *document) reason() string {
	var reasons []string
	for _, w := range weights {
		if d.signals&w.signal != 0 {
			reasons = append(reasons, w.reason)
		}
	}
	if len(reasons) == 0 {
		return "a document in the repository"
	}
	return strings.Join(reasons, "; ")
}

func isDocument(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".txt"}, strings.ToLower(path.Ext(file))) && !path.IsAbs(file)
}

func isHidden(file string) bool { return strings.Contains("/"+file, "/.") }

// request is an instruction in lower case, as the paths and words that it holds.
type request struct{ paths, words map[string]bool }

const commonWords = " the and for with from that this into add implement build make create write fix please use new " +
	"all doc docs txt rst "

func newRequest(instruction string) request {
	r := request{map[string]bool{}, map[string]bool{}}
	instruction = strings.ToLower(instruction)
	// A path with spaces is found if it is quoted.
	quoted := strings.FieldsFunc(instruction, func(c rune) bool { return strings.ContainsRune("\"'`“”", c) })
	bare := strings.FieldsFunc(instruction, func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("\"'`“”()[]<>,;:#@", c)
	})
	// A path may itself hold one of those signs, as .ralph/@fix_plan.md does.
	whole := strings.Fields(instruction)
	for _, word := range slices.Concat(quoted, bare, whole) {
		r.paths[path.Clean(strings.ReplaceAll(strings.TrimRight(word, ".!?"), `\`, "/"))] = true
	}
	for word := range strings.FieldsFuncSeq(instruction, separates) {
		if len(word) > 2 && !strings.Contains(commonWords, " "+word+" ") {
			r.words[singular(word)] = true
		}
	}
	return r
}

func separates(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func singular(word string) string { return strings.TrimSuffix(word, "s") }

func (s *signal) addIf(condition bool, other signal) {
	if condition {
		*s |= other
	}
}

// pathSignals takes a path in lower case.
func (r request) pathSignals(file string) (s signal) {
	folder, name := path.Split(file)
	s.addIf(r.paths[file], pathMentioned)
	s.addIf(r.paths[name] && !r.paths[file], nameMentioned)
	for word := range strings.FieldsFuncSeq(strings.TrimSuffix(name, path.Ext(name)), separates) {
		s.addIf(r.words[singular(word)], nameMatches)
		s |= nameSignal(singular(word), path.Ext(name))
	}
	for word := range strings.FieldsFuncSeq(folder, separates) {
		s.addIf(r.words[singular(word)], folderMatches)
	}
	for part := range strings.SplitSeq(folder, "/") {
		switch part {
		case "doc", "docs", "spec", "specs", "plan", "plans":
			s |= planFolder
		case "archive", "archived", "completed", "vendor", "node_modules", "third_party", "testdata", "fixtures":
			s |= setAside
		}
	}
	return s
}

func nameSignal(word, extension string) signal {
	switch word {
	case "requirement":
		if extension == ".txt" {
			return boilerplate // Python's list of packages
		}
		return planName
	case "plan", "spec", "specification", "design", "proposal", "prd", "rfc", "roadmap", "task", "todo":
		return planName
	case "readme":
		return readme
	case "license", "licence", "changelog", "contributing", "conduct", "notice", "cmakelist", "robot":
		return boilerplate
	}
	return 0
}

func (r request) headingSignals(headings []string) (s signal) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(strings.Join(headings, " ")), separates) {
		word = singular(word)
		s.addIf(r.words[word], headingMatches)
		s.addIf(nameSignal(word, "") == planName || slices.Contains([]string{"goal", "acceptance", "milestone"}, word),
			planHeading)
	}
	return s
}
