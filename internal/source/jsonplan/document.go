// Package jsonplan reads and edits plans that are kept in JSON. It knows the position of every value, so that a problem
// has a line and an edit leaves every other byte alone.
package jsonplan

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
	"pawl/internal/suggest"
)

// IsJSON reports whether a file is meant to be JSON, by its name or its content.
func IsJSON(file, content string) bool {
	text := strings.TrimSpace(strings.TrimPrefix(content, planfile.BOM))
	named := text != "" && strings.EqualFold(path.Ext(file), ".json")
	return named || strings.HasPrefix(text, "{") && json.Valid([]byte(text))
}

// Document is a JSON file, with the position of every value and what is wrong.
type Document struct {
	File, Content string
	Root          gjson.Result
	Problems      plan.Problems
	lineEnds      []int
	// keys holds the meaning of each key that a task has used so far.
	keys map[string]meaning
}

// syntaxFix says what to do about text that is not JSON.
func syntaxFix(text string) string {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "the file is empty, so restore it or delete it"
	case strings.HasPrefix(text, "```"):
		return "remove the ``` lines around it"
	}
	return "look here for a stray or missing comma, quote or bracket, or for a comment"
}

// Parse reads the content of file. If it is not JSON, the document has a problem and no Root.
func Parse(file, content string) *Document {
	d := &Document{File: file, Content: content, keys: map[string]meaning{}}
	text := strings.TrimPrefix(content, planfile.BOM)
	bomBytes := len(content) - len(text)
	if data := []byte(text); !json.Valid(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		at := gjson.Result{Index: bomBytes}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Index += int(syntax.Offset) - 1
		}
		d.Fail(at, "", "bad JSON: %v; %s", err, syntaxFix(text))
		return d
	}
	d.Root = gjson.Parse(text)
	d.Root.Raw = strings.TrimRight(d.Root.Raw, jsonSpace)
	d.Root.Index += bomBytes
	return d
}

// Line gives the line on which a value starts.
func (d *Document) Line(at gjson.Result) int {
	if d.lineEnds == nil {
		end := 0
		for line := range strings.Lines(d.Content) {
			end += len(line)
			d.lineEnds = append(d.lineEnds, end-1)
		}
	}
	before, _ := slices.BinarySearch(d.lineEnds, at.Index)
	return before + 1
}

// Fail reports an error at a value.
func (d *Document) Fail(at gjson.Result, field, format string, args ...any) {
	d.Problems.Addf(plan.Error, d.File, d.Line(at), field, format, args...)
}

// List gives the items of an array that may be absent or null.
func (d *Document) List(value gjson.Result, field string) []gjson.Result {
	if !value.IsArray() && value.Type != gjson.Null {
		d.Fail(value, field, "expected a list; put the entries between [ and ]")
	}
	return Items(value)
}

// TaskList is List for a plan's tasks. It refuses more than plan.MaxTasks.
func (d *Document) TaskList(value gjson.Result, field string) []gjson.Result {
	entries := d.List(value, field)
	if tooMany := plan.CheckCount(d.File, len(entries)); tooMany != nil {
		d.Problems = append(d.Problems, tooMany...)
		return nil
	}
	return entries
}

// meaning is the known key that a written one spells or nearly spells.
type meaning struct {
	key      string
	nearMiss bool
}

// The two names for a task's dependencies. Task gives either under KeyDependencies.
const KeyDependencies, KeyDependsOn = "dependencies", "dependsOn"

// Task gives the members of a task that have known keys, under those keys. The
// same known keys must be given for the whole document.
func (d *Document) Task(value gjson.Result, known []string) (Object, bool) {
	if !value.IsObject() {
		d.Fail(value, "", "expected an object; write the entry as {%q: ...}", known[0])
		return nil, false
	}
	all := Members(value)
	fields := make(Object, 0, len(known))
	var misspelt Object
	for _, m := range all {
		switch meant := d.meaning(m.Key.Str, known); {
		case meant.key == "":
		case meant.nearMiss:
			misspelt = append(misspelt, m)
		case fields.Exact(meant.key).Exists():
			d.Fail(m.Key, m.Key.Str, "%s is set twice; keep one of the two", meant.key)
		default:
			m.Key.Str = meant.key
			fields = append(fields, m)
		}
	}
	for _, m := range misspelt {
		if meant := d.keys[m.Key.Str].key; meant == KeyDependencies || !fields.Exact(meant).Exists() {
			closest, _ := suggest.Closest(m.Key.Str, known)
			d.Fail(m.Key, m.Key.Str, "unknown key %q; did you mean %q?", m.Key.Str, closest)
		}
	}
	return fields, true
}

func (d *Document) meaning(key string, known []string) meaning {
	meant, ok := d.keys[key]
	if ok {
		return meant
	}
	if i := slices.IndexFunc(known, func(k string) bool { return sameKey(k, key) }); i >= 0 {
		meant.key = known[i]
	} else {
		meant.key, meant.nearMiss = suggest.Closest(key, known)
	}
	if meant.key == KeyDependsOn {
		meant.key = KeyDependencies
	}
	d.keys[key] = meant
	return meant
}

func sameKey(a, b string) bool { return a == b || planfile.Fold(a) == planfile.Fold(b) }

// Member is one key of an object, and its value.
type Member struct{ Key, Value gjson.Result }

// Object is a JSON object's members in the order written.
type Object []Member

// Members gives the members of an object, and nil for any other value.
func Members(value gjson.Result) Object {
	if !value.IsObject() {
		return nil
	}
	o := make(Object, 0, 10)
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, Member{key, value})
		return true
	})
	return o
}

// Exact finds a key as it is written.
func (o Object) Exact(key string) gjson.Result {
	for i := range o {
		if o[i].Key.Str == key {
			return o[i].Value
		}
	}
	return gjson.Result{}
}

// Get finds a key whatever its case and separators.
func (o Object) Get(key string) gjson.Result {
	if value := o.Exact(key); value.Exists() {
		return value
	}
	for i := range o {
		if sameKey(o[i].Key.Str, key) {
			return o[i].Value
		}
	}
	return gjson.Result{}
}

// Items gives the items of an array, and nil for any other value.
func Items(array gjson.Result) []gjson.Result {
	if !array.IsArray() {
		return nil
	}
	var values []gjson.Result
	array.ForEach(func(_, value gjson.Result) bool {
		values = append(values, value)
		return true
	})
	return values
}

// Scalar gives a string's text or a number as written, so that 1.10 is not 1.1. Some
// tools write 1 as 1.0.
func Scalar(value gjson.Result) string {
	if value.Type == gjson.Number {
		return strings.TrimSuffix(value.Raw, ".0")
	}
	return strings.TrimSpace(value.Str)
}

// ID gives a task's id, and reports one that has none.
func (d *Document) ID(task gjson.Result, fields Object) (plan.TaskID, bool) {
	id := Scalar(fields.Exact("id"))
	if id == "" {
		d.Fail(task, "id", `the task has no id; add an "id" that no other task has`)
	}
	return plan.TaskID(id), id != ""
}

// Dependencies reads a list of ids, or a single one.
func (d *Document) Dependencies(value gjson.Result) []plan.TaskID {
	var ids []plan.TaskID
	for _, dep := range value.Array() {
		switch id := Scalar(dep); {
		case id != "":
			ids = append(ids, plan.TaskID(id))
		case dep.Type == gjson.Null, dep.Type == gjson.String && value.IsArray():
			d.Problems.Addf(plan.Warning, d.File, d.Line(value), KeyDependencies,
				"a dependency is %s, which names no task; put the task's id there, or remove it", dep.Raw)
		case dep.Type != gjson.String:
			d.Fail(value, KeyDependencies, "a dependency is not an id; list only the ids of other tasks")
		}
	}
	return ids
}

// Prose gives text, or a list of texts as bullets.
func Prose(value gjson.Result) string {
	if !value.IsArray() {
		return strings.TrimSpace(planfile.Clean(planfile.WithoutNUL(value.String())))
	}
	var bullets []string
	for _, item := range Items(value) {
		bullets = append(bullets, "- "+planfile.Clean(planfile.WithoutNUL(item.String())))
	}
	return strings.Join(bullets, "\n")
}
