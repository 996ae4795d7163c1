package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Bounds on what is reported, since a small file can hold a great many mistakes, or very long ones.
const (
	// maxListed is how many errors, and how many warnings, are spelled out for one file.
	maxListed       = 50
	maxFieldBytes   = 200
	maxMessageBytes = 2000
)

// Severity says whether a problem stops a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is one thing wrong in a plan or in pawl.yaml. Message says what is
// wrong and then how to fix it.
type Problem struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Field    string   `json:"field"`
	Message  string   `json:"message"`
	// Omitted is set on a line such as "and 12 more", to the number of problems that it stands for.
	Omitted int `json:"-"`
}

// String gives the problem as file:line: severity: field: message.
func (p Problem) String() string {
	where := p.File
	if p.Line > 0 {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	parts := []string{where, string(p.Severity), p.Field, p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Problems is everything found in one pass.
type Problems []Problem

// Errorf makes a problem that stops a run.
func Errorf(file string, line int, field, format string, args ...any) Problem {
	return newProblem(Error, file, line, field, format, args...)
}

// Warnf makes a problem that does not stop a run.
func Warnf(file string, line int, field, format string, args ...any) Problem {
	return newProblem(Warning, file, line, field, format, args...)
}

func newProblem(severity Severity, file string, line int, field, format string, args ...any) Problem {
	return Problem{
		Severity: severity, File: file, Line: line, Field: abridge(field, maxFieldBytes),
		Message: abridge(fmt.Sprintf(format, args...), maxMessageBytes),
	}
}

// abridge cuts out the middle of a long text, since a message ends with its fix.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"…"+text[len(text)-limit/2:], "")
}

// Addf adds a problem. Once the list ends in many of the same file and severity, it only counts further ones.
func (ps *Problems) Addf(severity Severity, file string, line int, field, format string, args ...any) {
	if !ps.countIfFull(Problem{Severity: severity, File: file, Line: line}) {
		*ps = append(*ps, newProblem(severity, file, line, field, format, args...))
	}
}

// Shortened replaces each file's problems past the first maxListed with a count of them, as Addf does.
func (ps Problems) Shortened() (short Problems) {
	for _, p := range ps {
		if !short.countIfFull(p) {
			short = append(short, p)
		}
	}
	return short
}

// countIfFull adds p to the count of omitted problems, or reports false if there is still room for it.
func (ps *Problems) countIfFull(p Problem) bool {
	listed := 0
	for i := len(*ps) - 1; i >= 0 && (*ps)[i].File == p.File; i-- {
		switch other := &(*ps)[i]; {
		case other.Severity != p.Severity:
		case other.Omitted > 0:
			other.omit(p)
			return true
		default:
			listed++
		}
	}
	if listed < maxListed {
		return false
	}
	rest := Problem{Severity: p.Severity, File: p.File, Line: p.Line}
	rest.omit(p)
	*ps = append(*ps, rest)
	return true
}

func (p *Problem) omit(other Problem) {
	p.Omitted += max(other.Omitted, 1)
	p.Message = fmt.Sprintf("and %d more in this file; mend the first %d to see them", p.Omitted, maxListed)
}

// HasErrors reports whether any problem is more than a warning.
func (ps Problems) HasErrors() bool {
	return slices.ContainsFunc(ps, func(p Problem) bool { return p.Severity == Error })
}

// Error lists the problems, one a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}
