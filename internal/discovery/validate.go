package discovery

import (
	"slices"
	"strings"

	"pawl/internal/plan"
)

// ValidationError is one thing that makes a plan invalid. Unit and Task are
// zero where it concerns no single unit or task.
type ValidationError struct {
	Unit    string
	Task    int
	File    string
	Line    int
	Field   string
	Message string
}

// Error gives the file, line, field and message.
func (e ValidationError) Error() string {
	return plan.Problem{File: e.File, Line: e.Line, Field: e.Field, Message: e.Message}.String()
}

// ValidationResult is every error found in one pass.
type ValidationResult struct {
	Errors []ValidationError
}

// IsValid reports whether there are no errors.
func (r *ValidationResult) IsValid() bool { return len(r.Errors) == 0 }

// Error lists the errors, one a line.
func (r *ValidationResult) Error() string {
	lines := make([]string, len(r.Errors))
	for i, e := range r.Errors {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

func newResult(problems plan.Problems, units ...*parsedUnit) *ValidationResult {
	owners := map[string]ValidationError{}
	for _, u := range units {
		owners[u.planFile()] = ValidationError{Unit: u.ID}
		for _, t := range u.tasks {
			owners[t.file] = ValidationError{Unit: u.ID, Task: t.Task}
		}
	}
	result := &ValidationResult{}
	for _, p := range problems {
		if p.Severity == plan.Error {
			e := owners[p.File]
			e.File, e.Line, e.Field, e.Message = p.File, p.Line, p.Field, p.Message
			result.Errors = append(result.Errors, e)
		}
	}
	return result
}

// ValidateUnit checks a unit's files, task numbers and task graph. Like every
// check here, it goes by the Content of the unit and of its tasks.
func ValidateUnit(unit *Unit) *ValidationResult {
	u := parseUnit(unit, nil)
	return newResult(append(u.problems, u.checkTasks()...), u)
}

// ValidateUnits checks each unit and the dependencies between them. Archived
// names the units that are finished and gone.
func ValidateUnits(units []*Unit, archived ...string) *ValidationResult {
	parsed := parseUnits(units)
	for _, u := range parsed {
		u.problems = append(u.problems, u.checkTasks()...)
	}
	return newResult(checkUnits(parsed, among(archived)), parsed...)
}

// ValidateTaskSequence checks that a unit's tasks are numbered 1 to n.
func ValidateTaskSequence(unit *Unit) *ValidationResult {
	u := parseUnit(unit, nil)
	return newResult(u.checkSequence(), u)
}

// ValidateTaskDependencies checks that a unit's tasks depend on tasks that exist.
func ValidateTaskDependencies(unit *Unit) *ValidationResult {
	u := parseUnit(unit, nil)
	return newResult(plan.Dangling(plan.NewGraph(u.graph, nil), u.graph, "task"), u)
}

// ValidateUnitDependencies checks that units depend on units that exist or are archived.
func ValidateUnitDependencies(units []*Unit, archived ...string) *ValidationResult {
	parsed := parseUnits(units)
	g, nodes := unitGraph(parsed, among(archived))
	return newResult(plan.Dangling(g, nodes, "unit"), parsed...)
}

// DetectCycles finds the cycles among units and among each unit's tasks.
func DetectCycles(units []*Unit) *ValidationResult {
	parsed := parseUnits(units)
	g, nodes := unitGraph(parsed, among(nil))
	problems := plan.Cycles(g, nodes, nil)
	for _, u := range parsed {
		problems = append(problems, plan.Cycles(plan.NewGraph(u.graph, nil), u.graph, nil)...)
	}
	return newResult(problems, parsed...)
}

func parseUnits(units []*Unit) []*parsedUnit {
	return inParallel(units, func(u *Unit) *parsedUnit { return parseUnit(u, nil) })
}

func among(ids []string) func(string) bool {
	return func(id string) bool { return slices.Contains(ids, id) }
}
