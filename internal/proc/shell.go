package proc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lineGuard defines a shell function that passes on the status of the command before it, and names the line if that
// is a failure. It has no line break, so the shell's own messages keep the user's line numbers.
const lineGuard = `pawl_line() { set -- "$?" "$1"; [ "$1" = 0 ] || echo "line $2 failed with status $1" >&2; ` +
	`return "$1"; }; `

// Shell gives the arguments that run a user's shell text. One line runs as it is. Several lines run in one shell,
// which stops at the first line that fails, unless the text itself deals with that failure: the line is a condition,
// or the next one tests $?.
//
// The shell's own -e would not do. It passes over `a && b` and `! a`, and it stops at `a` in `a; test $? = 1`.
func Shell(text string) []string {
	// The leading space keeps a text that starts with a dash from being read as an option.
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		return []string{"sh", "-c", " " + text}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		// The shell will report the mistake. Should it accept the text after all, -e is the nearest it has.
		return []string{"sh", "-e", "-c", " " + text}
	}
	s := script{text: text, insertions: map[uint]string{}}
	s.guardList(file.Stmts, "exit")
	return []string{"sh", "-c", lineGuard + s.String()}
}

// script is a shell text, and what is to be inserted into it at each byte offset.
type script struct {
	text       string
	insertions map[uint]string
}

func (s *script) String() string {
	var out strings.Builder
	var copied uint
	for _, offset := range slices.Sorted(maps.Keys(s.insertions)) {
		out.WriteString(s.text[copied:offset])
		out.WriteString(s.insertions[offset])
		copied = offset
	}
	out.WriteString(s.text[copied:])
	return out.String()
}

// guardList guards each line of a list but the last, whose status is the list's own. stop is the builtin that gives
// up: exit, or return inside a function.
func (s *script) guardList(list []*syntax.Stmt, stop string) {
	for i, stmt := range list {
		if i+1 < len(list) {
			if testsStatus(list[i+1]) {
				continue
			}
			s.guardBefore(list[i+1].Pos(), stmt, stop)
		}
		s.guardInside(stmt, stop)
	}
}

// guardBefore guards stmt at the word that follows it, if that is on a later line. The end of stmt would not serve,
// since a here-document or a comment may follow there.
func (s *script) guardBefore(next syntax.Pos, stmt *syntax.Stmt, stop string) {
	if line := stmt.Pos().Line(); line < next.Line() {
		s.insertions[next.Offset()] += fmt.Sprintf("pawl_line %d || %s; ", line, stop)
	}
}

// guardInside guards the bodies of a compound statement, and leaves its conditions alone.
func (s *script) guardInside(stmt *syntax.Stmt, stop string) {
	if stmt.Negated {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		s.guardList(cmd.Stmts, stop)
	case *syntax.Subshell:
		s.guardList(cmd.Stmts, "exit")
	case *syntax.FuncDecl:
		s.guardInside(cmd.Body, "return")
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			s.guardList(branch.Then, stop)
		}
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			s.guardList(item.Stmts, stop)
		}
	case *syntax.ForClause:
		s.guardLoop(cmd.Do, cmd.DonePos, stop)
	case *syntax.WhileClause:
		s.guardLoop(cmd.Do, cmd.DonePos, stop)
	case *syntax.BinaryCmd:
		s.guardChain(cmd, stop)
	}
}

// guardLoop also guards a loop's last line, whose status the next round would overwrite.
func (s *script) guardLoop(body []*syntax.Stmt, done syntax.Pos, stop string) {
	s.guardList(body, stop)
	before := strings.TrimRight(s.text[:done.Offset()], " \t")
	separated := strings.HasSuffix(before, "\n") || strings.HasSuffix(before, ";")
	if len(body) > 0 && separated {
		s.guardBefore(done, body[len(body)-1], stop)
	}
}

func (s *script) guardChain(chain *syntax.BinaryCmd, stop string) {
	s.guardInside(chain.Y, stop)
	switch {
	case chain.Op != syntax.AndStmt:
	case jumps(chain.Y):
		// In `grep -q bad file && exit 1` the left side is a condition, and it is no failure that it does not hold.
		s.insertions[chain.Y.End().Offset()] += " || :"
	default:
		s.guardInside(chain.X, stop)
	}
}

// jumps reports whether a statement ends in break, continue, or an exit or return with a status that says failure.
func jumps(stmt *syntax.Stmt) bool {
	if len(stmt.Redirs) > 0 {
		return false
	}
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return jumps(block.Stmts[len(block.Stmts)-1])
	}
	switch literalWord(stmt.Cmd, 0) {
	case "break", "continue":
		return true
	case "exit", "return":
		status := literalWord(stmt.Cmd, 1)
		return status != "" && status != "0"
	}
	return false
}

// testsStatus reports whether a statement begins by reading $?, for more than to print it.
func testsStatus(stmt *syntax.Stmt) bool {
	var first syntax.Node
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return testsStatus(cmd.X)
	case *syntax.IfClause:
		return len(cmd.Cond) > 0 && testsStatus(cmd.Cond[0])
	case *syntax.CaseClause:
		first = cmd.Word
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		first = cmd
	default:
		return false
	}
	if name := literalWord(stmt.Cmd, 0); name == "echo" || name == "printf" {
		return false
	}
	found := false
	syntax.Walk(first, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.ParamExp); ok && param.Param != nil && param.Param.Value == "?" {
			found = true
		}
		_, ownCommands := node.(*syntax.CmdSubst)
		return !ownCommands
	})
	return found
}

// literalWord gives word i of a simple command, or "" if there is no such word or it is not plain text.
func literalWord(cmd syntax.Command, i int) string {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok || i >= len(call.Args) {
		return ""
	}
	return call.Args[i].Lit()
}
