package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"pawl/internal/config/yamledit"
	"pawl/internal/plan"
)

// key is one of pawl's own keys.
type key struct {
	name  string
	value value
	doc   string
}

// section is a mapping with a fixed set of keys.
type section []key

func (s section) read(r *reader, field string, n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		r.fail(field, `must hold keys and their values, with a space after each colon, like "%s: ..."`, s[0].name)
		return
	}
	r.entries(s, field, n, func(part) {})
}

func (s section) node() *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, k := range s {
		if n := k.value.node(); n.Value != "" || len(n.Content) > 0 {
			mapping.Content = append(mapping.Content, yamledit.Text(k.name), n)
		}
	}
	return mapping
}

func (s section) child(word string) (part, error) {
	at := slices.IndexFunc(s, func(k key) bool { return k.name == word })
	if at < 0 {
		at = slices.IndexFunc(s, func(k key) bool { return sameKey(k.name, word) })
	}
	if at >= 0 {
		return part{value: s[at].value, name: s[at].name, doc: s[at].doc, loose: true}, nil
	}
	return part{}, unknownKeyError{word, s}
}

// unknownKeyError looks for a hint only when it is printed, since most of a great many are only counted.
type unknownKeyError struct {
	word  string
	known section
}

func (e unknownKeyError) Error() string {
	names := make([]string, len(e.known))
	for i, k := range e.known {
		names[i] = k.name
	}
	return "unknown key; " + Hint(e.word, names)
}

// list is a sequence. A single item may stand for a list of one.
type list[T any] struct {
	into *[]T
	item func(*T) value
}

func listOf[T any](into *[]T, item func(*T) value) list[T] { return list[T]{into, item} }

func texts[S ~string](into *[]S, rules ...rule) list[S] {
	return listOf(into, func(item *S) value { return text(item, rules...) })
}

func words[S ~string](into *[]S, rules ...rule) list[S] {
	return listOf(into, func(item *S) value { return word(item, rules...) })
}

func (l list[T]) read(r *reader, field string, n *yaml.Node) {
	nodes := yamledit.Items(n)
	if n.Kind == yaml.ScalarNode && n.Value == "" {
		nodes = nil
	}
	if len(nodes) > plan.MaxTasks {
		r.fail(field, "has more than %d items, which is the limit; shorten it", plan.MaxTasks)
		return
	}
	*l.into = make([]T, len(nodes))
	for i, item := range nodes {
		at := index(field, i)
		r.read(l.item(&(*l.into)[i]), at, item.Line, item)
		if yamledit.IsNull(yamledit.Target(item)) {
			r.fail(at, "is empty; remove the item, or put quotes around it")
		}
	}
}

func (l list[T]) node() *yaml.Node {
	sequence := &yaml.Node{Kind: yaml.SequenceNode}
	for i := range *l.into {
		sequence.Content = append(sequence.Content, l.item(&(*l.into)[i]).node())
	}
	return sequence
}

func (l list[T]) child(word string) (part, error) {
	i, err := strconv.Atoi(word)
	switch {
	case err != nil || i < 0:
		return part{}, fmt.Errorf("%.60q is not a position in the list; count from 0", word)
	case i < len(*l.into):
		return part{value: l.item(&(*l.into)[i]), name: strconv.Itoa(i), indexed: true}, nil
	}
	return part{value: l.item(new(T)), name: strconv.Itoa(i), indexed: true, absent: true}, nil
}

// table is a mapping whose keys the user chooses.
type table[K ~string, V any] struct {
	into  *map[K]V
	name  rule
	entry func(*V) value
}

// slot is a table's entry, held outside the map while it is read.
type slot[V any] struct {
	value
	held *V
}

func (t table[K, V]) read(r *reader, field string, n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		r.fail(field, `must hold names and their values, like "NAME: ..."`)
		return
	}
	if *t.into == nil {
		*t.into = map[K]V{}
	}
	r.entries(t, field, n, func(p part) { (*t.into)[K(p.name)] = *p.value.(slot[V]).held })
}

func (t table[K, V]) node() *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(*t.into)) {
		held := (*t.into)[name]
		mapping.Content = append(mapping.Content, yamledit.Text(string(name)), t.entry(&held).node())
	}
	return mapping
}

func (t table[K, V]) child(word string) (part, error) {
	name, err := t.name(word)
	held, ok := (*t.into)[K(name)]
	return part{value: slot[V]{t.entry(&held), &held}, name: name, absent: !ok}, err
}

func (l list[T]) schema() *jsonschema.Schema {
	item := func() *jsonschema.Schema { return l.item(new(T)).schema() }
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: item()}, item()}}
}

func (t table[K, V]) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AdditionalProperties: t.entry(new(V)).schema()}
}
