package planfile

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"pawl/internal/plan"
)

// Read reads one file of a plan, byte for byte. It refuses a file over the size limit without reading it, and one that
// is not UTF-8 text.
func Read(fsys fs.FS, file string) (string, plan.Problems) {
	refuse := func(line int, format string, args ...any) (string, plan.Problems) {
		return "", plan.Problems{plan.Errorf(file, line, "", format, args...)}
	}
	info, err := fs.Stat(fsys, file)
	switch {
	case err != nil:
		return "", Unreadable(file, err)
	case !info.Mode().IsRegular(): // Opening a named pipe would wait for ever.
		return refuse(0, "this is not a regular file; put a text file in its place")
	case info.Size() > plan.MaxFileBytes:
		return refuse(0, "the file has %d bytes, over the limit of %d MiB; split it into smaller files",
			info.Size(), plan.MaxFileBytes>>20)
	}
	data, err := fs.ReadFile(fsys, file)
	if err != nil {
		return "", Unreadable(file, err)
	}
	content := string(data)
	switch line := firstBinaryLine(content); {
	case line == 0:
		return content, nil
	case utf8.ValidString(content):
		return refuse(line,
			"the file is not UTF-8 text: this line has a NUL byte; remove it, or save the file with the encoding UTF-8")
	default:
		return refuse(line, "the file is not UTF-8 text; save it with the encoding UTF-8")
	}
}

// firstBinaryLine gives the number of the first line that is not UTF-8 text, or 0.
func firstBinaryLine(content string) int {
	number := 0
	for line := range strings.Lines(content) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return number
		}
	}
	return 0
}

// Unreadable explains a failure to read a file or folder.
func Unreadable(name string, err error) plan.Problems {
	if errors.Is(err, fs.ErrNotExist) {
		return plan.Problems{plan.Errorf(name, 0, "", "no such file or folder; check the path")}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return plan.Problems{plan.Errorf(name, 0, "", "cannot be read: %v; check the path and its permissions", err)}
}

// Exists reports whether a file or folder is there.
func Exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// Glob is fs.Glob for patterns with at most one wildcard part each. It lists only that part's folder, where fs.Glob
// would also list every folder that the wildcard matches.
func Glob(fsys fs.FS, patterns ...string) []string {
	var found []string
	for _, pattern := range patterns {
		head, tail := pattern, ""
		if i := strings.Index(pattern, "*/"); i >= 0 {
			head, tail = pattern[:i+1], pattern[i+2:]
		}
		matches, _ := fs.Glob(fsys, head) // Only a malformed pattern is an error.
		for _, match := range matches {
			if name := path.Join(match, tail); Exists(fsys, name) {
				found = append(found, name)
			}
		}
	}
	return found
}
