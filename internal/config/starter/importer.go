package starter

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pawl/internal/config"
	"pawl/internal/plan"
)

// foreignTool is another orchestrator whose settings can be imported.
type foreignTool struct {
	file string
	// toJSON checks the file and gives it as JSON.
	toJSON func(data []byte) ([]byte, error)
	carry  func(*importer)
	// reasons says why a setting is left behind, where "pawl has no such setting" would mislead.
	reasons map[string]string
}

func (t foreignTool) read(root string) (gjson.Result, error) {
	path := filepath.Join(root, t.file)
	if _, err := os.Stat(path); err != nil {
		return gjson.Result{}, err
	}
	data, err := config.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		data, err = t.toJSON(data)
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", t.file, err)
	}
	return gjson.ParseBytes(data), nil
}

// importer carries one file's settings over, and keeps track of those it did not.
type importer struct {
	doc      config.Document
	file     string
	settings gjson.Result
	// taken is true for a setting that was dealt with, and false for one around it.
	taken map[string]bool
	// setBy names the file that each key of pawl.yaml came from.
	setBy map[string]string
	notes []string
}

// take gives a setting and counts it as dealt with.
func (im *importer) take(path string) gjson.Result {
	im.taken[path] = true
	for at, char := range path {
		if around := path[:at]; char == '.' && !im.taken[around] {
			im.taken[around] = false
		}
	}
	return im.settings.Get(path)
}

func (im *importer) note(path, format string, args ...any) {
	im.notes = append(im.notes, strings.Trim(strconv.Quote(path), `"`)+": "+fmt.Sprintf(format, args...))
}

// move carries a single value over as it is.
func (im *importer) move(path, key string) {
	if text := im.take(path).String(); text != "" {
		im.set(path, key, text)
	}
}

func (im *importer) set(path, key, text string) bool {
	doc, err := explained(im.doc, key).Set(key, text)
	return im.keep(path, key, doc, err)
}

func (im *importer) setData(path, key string, data any) bool {
	doc, err := explained(im.doc, key).SetData(key, data)
	return im.keep(path, key, doc, err)
}

func (im *importer) keep(path, key string, doc config.Document, err error) bool {
	if other := im.setBy[key]; other != "" && other != im.file && doc.Text() != im.doc.Text() {
		err = fmt.Errorf("%s comes from %s", key, other)
	}
	if problems, ok := errors.AsType[plan.Problems](err); ok {
		err = fmt.Errorf("%s: %s", problems[0].Field, problems[0].Message)
	}
	if err != nil {
		im.note(path, "not carried over: %v", err)
		return false
	}
	im.doc, im.setBy[key] = doc, im.file
	return true
}

// noteLeftovers names each setting that nothing took, at the highest level it can.
func (im *importer) noteLeftovers(path string, settings gjson.Result, reasons map[string]string) {
	settings.ForEach(func(name, value gjson.Result) bool {
		at := strings.TrimPrefix(path+"."+name.String(), ".")
		switch taken, entered := im.taken[at]; {
		case taken || isBlank(value):
		case entered && value.Type == gjson.JSON:
			im.noteLeftovers(at, value, reasons)
		default:
			reason := cmp.Or(reasons[at], reasons["*."+name.String()], "pawl has no such setting")
			im.note(at, "not carried over: %s", reason)
		}
		return true
	})
}

func isBlank(value gjson.Result) bool {
	return value.String() == "" || value.Type == gjson.JSON && strings.Trim(value.Raw, "{}[] \t\r\n") == ""
}
