package loader_test

import (
	"errors"
	"testing"

	"pawl/internal/loader"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
)

func TestASelectionNamesTasksAndUnitsThatExist(t *testing.T) {
	p := &plan.Plan{Path: "specs", Tasks: []plan.Task{
		{ID: "api/1", Group: "api"}, {ID: "api/2", Group: "api"}, {ID: "web/1", Group: "web"},
		{ID: "web/2", Group: "web"},
	}}
	selected := must.Get(loader.Selection{Units: []string{"api"}, Tasks: []plan.TaskID{"web/2"}}.In(p))
	must.Equal(t, selected, []plan.TaskID{"api/1", "api/2", "web/2"})
	_, err := loader.Selection{Units: []string{"apj"}}.In(p)
	must.Equal(t, err.Error(), `--unit: specs has no "apj"; did you mean api?`)
}

func TestOnlyThePlansOwnChangesMustBeCommitted(t *testing.T) {
	must.Succeed(t, loader.CheckCommitted("specs", nil, []string{"main.go", "specs.md"}))
	toCommit := func(changed ...string) []string {
		uncommitted, _ := errors.AsType[*loader.UncommittedError](loader.CheckCommitted("specs", nil, changed))
		return uncommitted.Paths
	}
	must.Equal(t, toCommit("main.go", "specs/a"), []string{"specs/a"})
	must.Equal(t, toCommit("specs/a", "specs/b", "specs/c", "specs/d"), []string{"specs"})
}
