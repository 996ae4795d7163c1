package queue

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
	"pawl/internal/source/planfile"
)

// stories are a release's user stories, each read once.
type stories struct {
	// files finds a story by its name less .md, and by its number.
	files map[string]string
	texts map[string]string
}

func listStories(fsys fs.FS, release string) *stories {
	s := &stories{files: map[string]string{}, texts: map[string]string{}}
	dir := path.Join(release, storiesDir)
	entries, _ := fs.ReadDir(fsys, dir) // A release need not have stories.
	for _, e := range entries {
		if stem, ok := strings.CutSuffix(strings.ToLower(e.Name()), ".md"); ok && stem != "readme" {
			s.files[stem] = path.Join(dir, e.Name())
			if number, _, _ := strings.Cut(stem, "-"); isNumber(number) {
				s.files[strings.TrimLeft(number, "0")] = s.files[stem]
			}
		}
	}
	return s
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// named lists the stories that text names, by file name or, as in "User story
// 02", by number.
func (s *stories) named(text string) []string {
	var files []string
	afterStory := false
	isSeparator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		word = strings.TrimSuffix(strings.TrimRight(word, "."), ".md")
		key := word
		if isNumber(word) {
			if !afterStory {
				continue
			}
			key = strings.TrimLeft(word, "0")
		} else {
			afterStory = word == "story" || word == "stories" || afterStory && word == "and"
		}
		if file, ok := s.files[key]; ok && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// acceptance gives the stories named under Target, and the post-conditions.
func (r *reader) acceptance(t *plan.Task, file string) string {
	text, target := "", sectionOf(t.Body, "target")
	named := r.stories.named(target)
	for _, story := range named {
		if _, read := r.stories.texts[story]; !read {
			content, problems := planfile.Read(r.fsys, story)
			r.stories.texts[story] = strings.TrimSpace(planfile.Clean(content))
			r.Problems = append(r.Problems, problems...)
		}
		text += planfile.Section("User story ("+story+")", r.stories.texts[story])
	}
	if !t.Done && named == nil && strings.Contains(target, ".md") && strings.Contains(strings.ToLower(target), "stor") {
		r.Problems = append(r.Problems, plan.Warnf(file, 0, "Target",
			"the story named here is not in %s, so the reviewer will not get it; correct the name",
			path.Join(releaseOf(r.File), storiesDir)))
	}
	return strings.TrimPrefix(text+planfile.Section("Post-conditions", sectionOf(t.Body, "postconditions")), "\n")
}

// sectionOf gives the text under the first heading that starts with name, which is
// folded, along with what follows a colon in the heading itself.
func sectionOf(text, name string) string {
	var start markdown.Heading
	stop := len(text)
	for _, h := range markdown.Headings(text) {
		if start.Level == 0 && strings.HasPrefix(planfile.Fold(h.Text), name) {
			start = h
		} else if start.Level > 0 && h.Level <= start.Level {
			stop = h.Start
			break
		}
	}
	if start.Level == 0 {
		return ""
	}
	_, afterColon, _ := strings.Cut(start.Text, ":")
	return strings.TrimSpace(afterColon + "\n" + text[start.End:stop])
}
