// Package units is the source for plans in the units format.
package units

import (
	"pawl/internal/plan"
	"pawl/internal/source"
)

// What a planner needs to add a unit.
var (
	Write   = source.WriteUnit
	NewName = source.NewUnitName
	AnyIn   = source.HoldsUnits
)

// Empty gives the plan of a folder that has no unit yet.
func Empty(dir string) *plan.Plan {
	return &plan.Plan{Format: source.Units, Traits: plan.Traits{Units: true}, Path: dir, Files: []string{dir + "/"}}
}
