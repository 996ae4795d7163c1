package proc

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Programs names the commands that a shell text must find on PATH in order to succeed. It looks
// no further than the first thing that may change what is found, such as `source` or an install.
func Programs(text string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	var found programList
	for _, stmt := range file.Stmts {
		// Of the statements on one line, only the last decides.
		decides := !slices.ContainsFunc(file.Stmts, func(next *syntax.Stmt) bool {
			return next.Pos().After(stmt.Pos()) && next.Pos().Line() == stmt.End().Line()
		})
		if !decides || !found.add(stmt) {
			break
		}
	}
	return found
}

type programList []string

// add takes in a statement, and reports whether those after it can be read too.
func (l *programList) add(stmt *syntax.Stmt) bool {
	if stmt.Negated {
		return false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && l.add(cmd.X) && l.add(cmd.Y)
	case *syntax.CallExpr:
		name := literalWord(cmd, 0)
		setsPath := slices.ContainsFunc(cmd.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" })
		if name == "" || setsPath || slices.Contains([]string{".", "source", "eval", "alias"}, name) {
			return false
		}
		if !strings.ContainsAny(name, `/\~*`) {
			*l = append(*l, name)
		}
		return !slices.ContainsFunc(cmd.Args, func(word *syntax.Word) bool { return word.Lit() == "install" })
	}
	return false
}
