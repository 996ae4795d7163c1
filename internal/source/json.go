package source

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
	"pawl/internal/plan"
	"pawl/internal/suggest"
)

func isJSON(file, content string) bool {
	text := strings.TrimSpace(strings.TrimPrefix(content, discovery.BOM))
	return text != "" && strings.EqualFold(path.Ext(file), ".json") || strings.HasPrefix(text, "{") && json.Valid([]byte(text))
}

func readJSON(fsys fs.FS, file, content string, opts Options) (*plan.Plan, plan.Problems) {
	d := parseJSON(file, content)
	var p *plan.Plan
	switch root := members(d.root); {
	case d.problems != nil:
	case storyList(root).Exists():
		p = readRalph(d, root)
	case isQueue(root):
		p = &plan.Plan{Format: Queue, Path: file}
		readQueue(fsys, d, p)
		chain(p.Tasks)
	default:
		p = readTaskMaster(d, root, opts.Tag)
	}
	return p, d.problems
}

// document is a JSON file, with the position of every value and what is wrong.
type document struct {
	file, content string
	root          gjson.Result
	problems      plan.Problems
	lineEnds      []int
	// keys remembers what each key met in a task stands for.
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

func parseJSON(file, content string) *document {
	d := &document{file: file, content: content, keys: map[string]meaning{}}
	text := strings.TrimPrefix(content, discovery.BOM)
	mark := len(content) - len(text)
	if data := []byte(text); !json.Valid(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		at := gjson.Result{Index: mark}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Index += int(syntax.Offset) - 1
		}
		d.fail(at, "", "bad JSON: %v; %s", err, syntaxFix(text))
		return d
	}
	d.root = gjson.Parse(text)
	d.root.Raw = strings.TrimRight(d.root.Raw, jsonSpace)
	d.root.Index += mark
	return d
}

func (d *document) line(at gjson.Result) int {
	if d.lineEnds == nil {
		end := 0
		for line := range strings.Lines(d.content) {
			end += len(line)
			d.lineEnds = append(d.lineEnds, end-1)
		}
	}
	before, _ := slices.BinarySearch(d.lineEnds, at.Index)
	return before + 1
}

func (d *document) fail(at gjson.Result, field, format string, args ...any) {
	d.problems.Addf(plan.Error, d.file, d.line(at), field, format, args...)
}

// list gives the items of an array that may be absent or null.
func (d *document) list(value gjson.Result, field string) []gjson.Result {
	if !value.IsArray() && value.Type != gjson.Null {
		d.fail(value, field, "expected a list; put the entries between [ and ]")
	}
	return items(value)
}

// taskList is list for a plan's tasks, and is empty past the limit on them.
func (d *document) taskList(value gjson.Result, field string) []gjson.Result {
	entries := d.list(value, field)
	if tooMany := plan.CheckCount(d.file, len(entries)); tooMany != nil {
		d.problems = append(d.problems, tooMany...)
		return nil
	}
	return entries
}

// meaning is the known key that a written one spells or nearly spells.
type meaning struct {
	key      string
	nearMiss bool
}

// Either name for the dependencies is read as the first.
const keyDependencies, keyDependsOn = "dependencies", "dependsOn"

// task gives the members of a task that have known keys, under those keys. The
// same known keys must be given for the whole document.
func (d *document) task(value gjson.Result, known []string) (object, bool) {
	if !value.IsObject() {
		d.fail(value, "", "expected an object; write the entry as {%q: ...}", known[0])
		return nil, false
	}
	all := members(value)
	fields := make(object, 0, len(known))
	var missed object
	for _, m := range all {
		switch meant := d.meaning(m.key.Str, known); {
		case meant.key == "":
		case meant.nearMiss:
			missed = append(missed, m)
		case fields.exact(meant.key).Exists():
			d.fail(m.key, m.key.Str, "%s is set twice; keep one of the two", meant.key)
		default:
			m.key.Str = meant.key
			fields = append(fields, m)
		}
	}
	for _, m := range missed {
		if meant := d.keys[m.key.Str].key; meant == keyDependencies || !fields.exact(meant).Exists() {
			closest, _ := suggest.Closest(m.key.Str, known)
			d.fail(m.key, m.key.Str, "unknown key %q; did you mean %q?", m.key.Str, closest)
		}
	}
	return fields, true
}

func (d *document) meaning(key string, known []string) meaning {
	meant, ok := d.keys[key]
	if ok {
		return meant
	}
	if i := slices.IndexFunc(known, func(k string) bool { return sameKey(k, key) }); i >= 0 {
		meant.key = known[i]
	} else {
		meant.key, meant.nearMiss = suggest.Closest(key, known)
	}
	if meant.key == keyDependsOn {
		meant.key = keyDependencies
	}
	d.keys[key] = meant
	return meant
}

func sameKey(a, b string) bool { return a == b || discovery.Fold(a) == discovery.Fold(b) }

type member struct{ key, value gjson.Result }

// object is a JSON object's members in the order written.
type object []member

func members(value gjson.Result) object {
	if !value.IsObject() {
		return nil
	}
	o := make(object, 0, 10)
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, member{key, value})
		return true
	})
	return o
}

func (o object) exact(key string) gjson.Result {
	for i := range o {
		if o[i].key.Str == key {
			return o[i].value
		}
	}
	return gjson.Result{}
}

// get finds a key whatever its case and separators.
func (o object) get(key string) gjson.Result {
	if value := o.exact(key); value.Exists() {
		return value
	}
	for i := range o {
		if sameKey(o[i].key.Str, key) {
			return o[i].value
		}
	}
	return gjson.Result{}
}

func items(array gjson.Result) []gjson.Result {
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

// scalar gives a string's text or a number as written, so that 1.10 is not 1.1. Some
// tools write 1 as 1.0.
func scalar(value gjson.Result) string {
	if value.Type == gjson.Number {
		return strings.TrimSuffix(value.Raw, ".0")
	}
	return strings.TrimSpace(value.Str)
}

// id gives a task's id, and reports one that has none.
func (d *document) id(task gjson.Result, fields object) (plan.TaskID, bool) {
	id := scalar(fields.exact("id"))
	if id == "" {
		d.fail(task, "id", `the task has no id; add an "id" that no other task has`)
	}
	return plan.TaskID(id), id != ""
}

// dependencies reads a list of ids, or a single one.
func (d *document) dependencies(value gjson.Result) []plan.TaskID {
	var ids []plan.TaskID
	for _, dep := range value.Array() {
		switch id := scalar(dep); {
		case id != "":
			ids = append(ids, plan.TaskID(id))
		case dep.Type == gjson.Null, dep.Type == gjson.String && value.IsArray():
			d.problems.Addf(plan.Warning, d.file, d.line(value), keyDependencies,
				"a dependency is %s, which names no task; put the task's id there, or remove it", dep.Raw)
		case dep.Type != gjson.String:
			d.fail(value, keyDependencies, "a dependency is not an id; list only the ids of other tasks")
		}
	}
	return ids
}

// prose gives text, or a list of texts as bullets.
func prose(value gjson.Result) string {
	if !value.IsArray() {
		return strings.TrimSpace(discovery.Clean(withoutNUL(value.String())))
	}
	var bullets []string
	for _, item := range items(value) {
		bullets = append(bullets, "- "+discovery.Clean(withoutNUL(item.String())))
	}
	return strings.Join(bullets, "\n")
}

// section is a part of a task's body, or nothing if it has no text.
func section(heading, text string) string {
	if text == "" {
		return ""
	}
	return "\n## " + heading + "\n\n" + text + "\n"
}
