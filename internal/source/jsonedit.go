package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
)

const jsonSpace = " \t\r\n"

// splice replaces the bytes between two offsets. All of a file's splices are
// applied at once, so that marking every task takes one pass.
type splice struct {
	from, to int
	text     string
}

func applySplices(content string, splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	out.Grow(len(content))
	done := 0
	for _, s := range splices {
		out.WriteString(content[done:s.from])
		out.WriteString(s.text)
		done = s.to
	}
	out.WriteString(content[done:])
	return out.String()
}

func end(value gjson.Result) int { return value.Index + len(value.Raw) }

func replace(value gjson.Result, raw string) splice { return splice{value.Index, end(value), raw} }

// spaceBefore gives the white space that leads up to an offset.
func spaceBefore(content string, offset int) string {
	return content[len(strings.TrimRight(content[:offset], jsonSpace)):offset]
}

// setMember changes a member of an object that is not empty, or adds it in the
// manner of the last one.
func setMember(content string, o object, key, raw string) splice {
	if value := o.get(key); value.Exists() {
		return replace(value, raw)
	}
	last := o[len(o)-1]
	colon := content[end(last.key):last.value.Index]
	space := spaceBefore(content, last.key.Index)
	if space == "" {
		space = spaceBefore(content, last.value.Index)
	}
	return splice{end(last.value), end(last.value), "," + space + quote(key) + colon + raw}
}

func quote(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// layout is the white space around the items of an array.
type layout struct {
	// lead goes before an item and tail after the last one.
	lead, tail string
	// step is one level of indentation within an item; without it an item takes one line.
	step string
}

// layoutOf copies the last item of the first array that has one. Failing that
// it indents by two spaces, at the given depth.
func layoutOf(content string, depth int, arrays ...gjson.Result) layout {
	for _, array := range arrays {
		values := items(array)
		if len(values) == 0 {
			continue
		}
		last := values[len(values)-1]
		l := layout{lead: spaceBefore(content, last.Index), tail: spaceBefore(content, end(array)-1)}
		if o := members(last); len(o) > 0 && strings.Contains(l.lead, "\n") {
			if step, ok := strings.CutPrefix(spaceBefore(content, o[0].key.Index), l.lead); ok {
				l.step = step
			}
		}
		return l
	}
	tail := discovery.LineEnd(content) + strings.Repeat("  ", depth)
	return layout{lead: tail + "  ", tail: tail, step: "  "}
}

// object writes keys and string values, in turn, as an item. It leaves out
// those with no value.
func (l layout) object(pairs ...string) string {
	var written []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			written = append(written, quote(pair[0])+": "+quote(pair[1]))
		}
	}
	if l.step == "" {
		return "{" + strings.Join(written, ", ") + "}"
	}
	return "{" + l.lead + l.step + strings.Join(written, ","+l.lead+l.step) + l.lead + "}"
}

func (l layout) array(raws []string) string {
	return "[" + l.lead + strings.Join(raws, ","+l.lead) + l.tail + "]"
}

// appendTo adds items to the array under key, which may be absent or null.
func (l layout) appendTo(content string, root object, key string, raws []string) splice {
	if array := root.get(key); array.Exists() {
		return l.append(array, raws)
	}
	return setMember(content, root, key, l.array(raws))
}

func (l layout) append(array gjson.Result, raws []string) splice {
	inside := strings.TrimRight(strings.TrimSuffix(array.Raw, "]"), jsonSpace)
	if !array.IsArray() || inside == "[" {
		return replace(array, l.array(raws))
	}
	at := array.Index + len(inside)
	return splice{at, at, "," + l.lead + strings.Join(raws, ","+l.lead)}
}

// removeItems takes the items at some positions out of an array.
func removeItems(array gjson.Result, removed map[int]bool) []splice {
	values := items(array)
	if len(removed) == len(values) {
		return []splice{replace(array, "[]")}
	}
	var splices []splice
	keptOne := false
	for i, value := range values {
		switch {
		case !removed[i]:
			keptOne = true
		case keptOne:
			splices = append(splices, splice{from: end(values[i-1]), to: end(value)})
		default:
			splices = append(splices, splice{from: value.Index, to: values[i+1].Index})
		}
	}
	return splices
}
