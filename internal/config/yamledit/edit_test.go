package yamledit

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const sample = `# one
a: &x 'é' # two
b:
  - [1, # three
     "2"]
  - c: |
      text
    a:
c: {a: [], b: *x, c: }
`

// Put either makes the change or refuses, whatever the layout.
func TestPutOnDamagedLayouts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", " ", "\n", "\r", "\r\n", "- ", ": ", "? ", "#", "[", "]", "{", "}", ",", "'", `"`, "|+", ">", "&y ", "!!str ", "\t", "\u2028", "---\n"}
	values := []*yaml.Node{nil, Text("v"), Text("two\nlines"), {Kind: yaml.SequenceNode, Content: []*yaml.Node{Text("1"), Text("w")}}}
	made := 0
	for range 5000 {
		text := sample
		for range random.IntN(4) {
			at := random.IntN(len(text) - 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at+random.IntN(2):]
		}
		var path []Step
		for range 1 + random.IntN(3) {
			step := Step{Key: string(rune('a' + random.IntN(4))), Index: random.IntN(3)}
			if len(path) == 0 || random.IntN(2) == 0 {
				step.Matches = func(written string) bool { return written == step.Key }
			}
			path = append(path, step)
		}
		value := values[random.IntN(len(values))]
		edited, err := Put(text, path, value)
		if err != nil || value == nil {
			if errors.Is(err, ErrUnsafe) && text == sample && path[0].Key != "a" {
				t.Errorf("refused %+v = %v", path, value)
			}
			continue
		}
		made++
		if top, _ := parse(edited + "\n"); meaning(LookUp(top, path)) != meaning(value) {
			t.Fatalf("%+v is not set in\n%s", path, edited)
		}
		if text == sample && strings.Count(edited, "#") < 2 {
			t.Fatalf("lost comments:\n%s", edited)
		}
	}
	if made < 500 {
		t.Errorf("only %d edits were made", made)
	}
}
