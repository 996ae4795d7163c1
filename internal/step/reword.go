package step

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// shortSubject is the strictest of the usual limits on a subject's length.
const shortSubject = 50

// conventional splits a subject such as "feat(ui): Add a menu" into its type, scope and title.
var conventional = regexp.MustCompile(`^(\w+)(\([^)]*\))?: (.+)$`)

// title gives the subject without a conventional type and scope.
func (m message) title() string {
	if parts := conventional.FindStringSubmatch(m.subject); parts != nil {
		return parts[3]
	}
	return m.subject
}

// rewordings gives the message as the common commit conventions want it, for hooks that reject it as it is:
// starting in lower case, without a scope, short, and without a type. The likeliest comes first.
// After a builder's subject comes pawl's own, which the rehearsal has tried.
func (m message) rewordings() []string {
	title := strings.TrimSuffix(m.title(), ".")
	var subjects []string
	if parts := conventional.FindStringSubmatch(m.subject); parts != nil {
		firstWord, _, _ := strings.Cut(title, " ")
		lower := ": " + strings.ToLower(firstWord) + title[len(firstWord):]
		subjects = []string{parts[1] + parts[2] + lower, parts[1] + lower, shortened(parts[1] + lower)}
	}
	var texts []string
	for _, subject := range slices.Compact(append(subjects, title, shortened(title))) {
		if subject != m.subject {
			texts = append(texts, message{subject: subject, trailers: m.trailers}.String())
		}
	}
	if m.standard != "" {
		standard := message{subject: m.standard, trailers: m.trailers}
		texts = append(append(texts, standard.String()), standard.rewordings()...)
	}
	return texts
}

// shortened drops a subject's last words until it is short.
func shortened(subject string) string {
	if len(subject) <= shortSubject {
		return subject
	}
	return cmp.Or(subject[:max(strings.LastIndexByte(subject[:shortSubject+1], ' '), 0)], subject)
}
