package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pawl/internal/plan"
)

// Document is the text of pawl.yaml, for changing it without disturbing what a
// person wrote. Each change gives a new Document; Save writes one.
type Document struct {
	root string
	// onDisk is what the file held when it was opened.
	onDisk, text string
}

// Open reads root/pawl.yaml, which may be missing or have mistakes in it.
func Open(root string) (Document, error) {
	data, err := ReadFile(filepath.Join(root, FileName))
	if err != nil {
		return Document{}, fileProblem(0, err.Error())
	}
	return Document{root: root, onDisk: string(data), text: string(data)}, nil
}

// Text gives the document as it would be saved.
func (d Document) Text() string { return d.text }

// WithText gives the document with all of its text replaced.
func (d Document) WithText(text string) Document {
	d.text = text
	return d
}

// Changed reports whether saving would change the file.
func (d Document) Changed() bool { return d.text != d.onDisk }

// Config reads the document. Unlike Load it gives a Config in spite of errors,
// with defaults in their place.
func (d Document) Config() (*Config, plan.Problems) { return decode(d.root, []byte(d.text)) }

// Save replaces the file in one step, unless it has changed since Open.
func (d Document) Save() (err error) {
	lock := flock.New(d.root, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("saving %s: %w", FileName, err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	switch now, err := Open(d.root); {
	case err != nil:
		return err
	case now.onDisk != d.onDisk:
		return fmt.Errorf("%s was changed meanwhile, so nothing was saved; try again", FileName)
	}
	path := filepath.Join(d.root, FileName)
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	if err := renameio.WriteFile(path, []byte(d.text), 0o644, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("saving %s: %w", FileName, err)
	}
	return nil
}

// Describe gives the sentence that explains a dotted key, or the nearest one
// around it.
func Describe(key string) string {
	parts, _ := defaults().resolve(key)
	for _, p := range slices.Backward(parts) {
		if p.doc != "" {
			return p.doc
		}
	}
	return ""
}

// resolve follows a dotted key through c.
func (c *Config) resolve(key string) ([]part, error) {
	var parts []part
	var at value = c.keys()
	field := ""
	for word := range strings.SplitSeq(key, ".") {
		field = join(field, word)
		p, err := at.child(word)
		if err != nil {
			return nil, keyProblem(field, err)
		}
		parts = append(parts, p)
		at = p.value
	}
	return parts, nil
}

func keyProblem(field string, err error) plan.Problems {
	var r reader
	r.report(plan.Error, 0, field, "%v", err)
	return r.problems
}
