// Package python makes Python run a workspace's code where the user's environments name the checkout.
//
// A small module, run as the interpreter starts, points editable installs at the workspace. Every interpreter
// finds it through PYTHONPATH. A workspace also gets a thin copy of each of the user's virtual environments,
// which runs that module whatever PYTHONPATH says, and which takes the packages that are installed there.
package python

import (
	_ "embed"
	"encoding/json"
	"strings"
)

// StartupFile is the name under which an interpreter runs the start-up module from a folder on PYTHONPATH.
const StartupFile = "sitecustomize.py"

//go:embed repoint.py
var startupTemplate string

// StartupModule gives the source of the module that points imports from checkout at workspace.
// Both are absolute paths without symbolic links.
func StartupModule(checkout, workspace string) string {
	return strings.Replace(startupTemplate, "{{paths}}", literal(checkout)+", "+literal(workspace), 1)
}

// literal quotes text for Python, which reads a JSON string as JSON does.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return string(quoted)
}
