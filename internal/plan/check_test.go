package plan

import (
	"strconv"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	at := func(line int, id TaskID, deps ...TaskID) Task {
		return Task{ID: id, DependsOn: deps, File: "p.md", Line: line}
	}
	for name, c := range map[string]struct {
		plan Plan
		want []string
	}{
		"diamond":       {Plan{Tasks: []Task{at(1, "a"), at(2, "b", "a"), at(3, "c", "a"), at(4, "d", "b", "c")}}, nil},
		"duplicate":     {Plan{Tasks: []Task{at(1, "a"), at(5, "a")}}, []string{`p.md:5: error: id: duplicate id "a", first used at p.md:1`}},
		"dangling":      {Plan{Tasks: []Task{at(1, "parser"), at(2, "b", "parsre")}}, []string{`did you mean "parser"?`}},
		"dangling done": {Plan{Tasks: []Task{{ID: "a", Done: true, DependsOn: []TaskID{"gone"}}}}, nil},
		"self":          {Plan{Tasks: []Task{at(1, "a", "a")}}, []string{"cycle: a -> a;"}},
		"two cycles": {
			Plan{Tasks: []Task{at(1, "x", "a"), at(2, "a", "c", "b"), at(3, "b", "a"), at(4, "c", "d"), at(5, "d", "c")}},
			[]string{"p.md:4: error: depends_on: dependency cycle: c -> d -> c;", "p.md:2: error: depends_on: dependency cycle: a -> b -> a;"},
		},
		"through a set": {
			Plan{Tasks: []Task{{ID: "a", After: []SetID{"s"}}}, Sets: []Set{{ID: "s", Tasks: []TaskID{"a"}}}},
			[]string{"a -> (s) -> a"},
		},
		"too many": {Plan{Tasks: make([]Task, MaxTasks+1)}, []string{"more than 100000 tasks"}},
	} {
		got := Check(&c.plan)
		if len(got) != len(c.want) {
			t.Fatalf("%s: got\n%v", name, got)
		}
		for i, want := range c.want {
			if !strings.Contains(got[i].String(), want) {
				t.Errorf("%s: %s does not hold %s", name, got[i], want)
			}
		}
	}
}

func TestCycleAtTheTaskLimitIsOneShortProblem(t *testing.T) {
	p := Plan{Tasks: make([]Task, MaxTasks)}
	for i := range p.Tasks {
		p.Tasks[i] = Task{ID: TaskID(strconv.Itoa(i)), DependsOn: []TaskID{TaskID(strconv.Itoa((i + 1) % MaxTasks)), "0"}}
	}
	if got := Check(&p); len(got) != 1 || !strings.Contains(got[0].Message, "47 -> ... -> 99999 -> 0;") {
		t.Errorf("got %d problems: %.500s", len(got), got.Error())
	}
}
