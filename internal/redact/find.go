package redact

import (
	"bytes"
	"maps"
	"slices"
)

// Finder is a writer that notes which secrets pass through it, even when they are split across writes.
type Finder struct {
	forms []form
	// tail is the end of the text so far: as much as could begin a secret.
	tail    []byte
	longest int
	found   map[string]bool
}

// Finder returns a Finder for the Redactor's secrets.
func (r *Redactor) Finder() *Finder {
	f := &Finder{found: map[string]bool{}}
	if r != nil {
		f.forms = r.forms
	}
	for _, form := range f.forms {
		f.longest = max(f.longest, len(form.text))
	}
	return f
}

func (f *Finder) Write(p []byte) (int, error) {
	f.tail = append(f.tail, p...)
	for _, form := range f.forms {
		if bytes.Contains(f.tail, form.text) {
			f.found[form.name] = true
		}
	}
	f.tail = slices.Delete(f.tail, 0, max(0, len(f.tail)-f.longest))
	return len(p), nil
}

// Names gives the names of the secrets found so far, sorted.
func (f *Finder) Names() []string { return slices.Sorted(maps.Keys(f.found)) }

// NamesIn gives the names of the secrets in a text, sorted.
func (r *Redactor) NamesIn(text string) []string {
	finder := r.Finder()
	_, _ = finder.Write([]byte(text))
	return finder.Names()
}
