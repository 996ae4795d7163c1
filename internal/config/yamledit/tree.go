// Package yamledit changes one value in a YAML text and leaves every other byte
// as it is, which encoding a parsed document again does not.
package yamledit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Text gives a node that holds a string.
func Text(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// IsNull reports whether n is missing or holds nothing.
func IsNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Target gives the node that an alias stands for, or else n.
func Target(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Pair is one entry of a mapping.
type Pair struct {
	Key, Value *yaml.Node
	// Merged is true for an entry that came in through <<.
	Merged bool
}

// Pairs lists a mapping's own entries, and then those that it merges in. Where
// a key comes twice, the first counts.
func Pairs(mapping *yaml.Node) []Pair {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	return appendPairs(make([]Pair, 0, len(mapping.Content)/2), mapping, false)
}

func appendPairs(pairs []Pair, mapping *yaml.Node, merged bool) []Pair {
	var sources []*yaml.Node
	for entry := range slices.Chunk(mapping.Content, 2) {
		key, value := Target(entry[0]), entry[1]
		if key.Tag == "!!merge" && !slices.ContainsFunc(Items(Target(value)), notMapping) {
			sources = append(sources, Items(Target(value))...)
		} else {
			pairs = append(pairs, Pair{Key: key, Value: value, Merged: merged})
		}
	}
	for _, source := range sources {
		pairs = appendPairs(pairs, Target(source), true)
	}
	return pairs
}

func notMapping(n *yaml.Node) bool { return Target(n).Kind != yaml.MappingNode }

// Items gives a list's items. Any other value is a list of one.
func Items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// Step is one step down from a node: to an entry of a mapping if Matches is
// set, and otherwise to the item at Index.
type Step struct {
	// Key is written for a new entry. Matches recognises an existing one.
	Key     string
	Matches func(written string) bool
	Index   int
}

func (s Step) find(entries []Pair) int {
	return slices.IndexFunc(entries, func(entry Pair) bool { return s.Matches(entry.Key.Value) })
}

// with gives n with value at the end of path, or with nothing there if value is
// nil. It does not change n.
func with(n *yaml.Node, path []Step, value *yaml.Node) (*yaml.Node, error) {
	if len(path) == 0 {
		return value, nil
	}
	n = Target(n)
	if IsNull(n) {
		n = &yaml.Node{Kind: yaml.SequenceNode}
	}
	if path[0].Matches == nil {
		return withItem(Items(n), path, value)
	}
	entries := distinct(Pairs(n))
	at := path[0].find(entries)
	if at < 0 {
		at, entries = len(entries), append(entries, Pair{Key: Text(path[0].Key)})
	}
	var err error
	entries[at].Value, err = with(entries[at].Value, path[1:], value)
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range entries {
		if entry.Value != nil {
			mapping.Content = append(mapping.Content, entry.Key, entry.Value)
		}
	}
	return mapping, err
}

func withItem(items []*yaml.Node, path []Step, value *yaml.Node) (*yaml.Node, error) {
	at := path[0].Index
	if at > len(items) {
		return nil, fmt.Errorf("the list has no item %d; the next new one is %d", at, len(items))
	}
	items = append(slices.Clone(items), nil)
	var err error
	items[at], err = with(items[at], path[1:], value)
	items = slices.DeleteFunc(items, func(item *yaml.Node) bool { return item == nil })
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}, err
}

// distinct drops the merged entries that an earlier one overrides.
func distinct(entries []Pair) []Pair {
	seen := make(map[string]bool, len(entries))
	return slices.DeleteFunc(entries, func(entry Pair) bool {
		overridden := entry.Merged && seen[entry.Key.Value]
		seen[entry.Key.Value] = true
		return overridden
	})
}

// LookUp gives the node at the end of path, or nil.
func LookUp(n *yaml.Node, path []Step) *yaml.Node {
	if len(path) == 0 {
		return n
	}
	n = Target(n)
	if IsNull(n) {
		return nil
	}
	if step := path[0]; step.Matches == nil {
		if items := Items(n); step.Index < len(items) {
			return LookUp(items[step.Index], path[1:])
		}
	} else if at := step.find(Pairs(n)); at >= 0 {
		return LookUp(Pairs(n)[at].Value, path[1:])
	}
	return nil
}

// meaning is equal for two nodes that hold the same data, however it is laid out.
func meaning(n *yaml.Node) string {
	var parts []string
	switch n = Target(n); {
	case IsNull(n):
	case n.Kind == yaml.ScalarNode:
		return strconv.Quote(n.Value)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, meaning(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	default:
		for _, entry := range distinct(Pairs(n)) {
			parts = append(parts, meaning(entry.Key)+":"+meaning(entry.Value))
		}
		slices.Sort(parts)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
