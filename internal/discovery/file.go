package discovery

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"pawl/internal/plan"
)

// BOM is the byte-order mark that some editors put at the start of a file.
const BOM = "\ufeff"

// ReadFile reads one file of a plan in any format, byte for byte. It refuses a
// file over the size limit unread, and one that is not UTF-8 text.
func ReadFile(fsys fs.FS, path string) (string, plan.Problems) {
	// Opening a named pipe would wait for ever.
	if info, err := fs.Stat(fsys, path); err == nil && !info.Mode().IsRegular() {
		return "", plan.Problems{plan.Errorf(path, 0, "", "this is not a regular file; put a text file in its place")}
	}
	return readRegular(fsys, path)
}

// readRegular is ReadFile for a path known to be a regular file. System calls
// are most of what a large plan costs, so it makes the fewest it can.
func readRegular(fsys fs.FS, path string) (string, plan.Problems) {
	file, err := fsys.Open(path)
	if err != nil {
		return "", Unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", Unreadable(path, err)
	}
	if info.Size() > plan.MaxFileBytes {
		return "", plan.Problems{plan.Errorf(path, 0, "",
			"the file has %d bytes, over the limit of %d MiB; split it into smaller files", info.Size(), plan.MaxFileBytes>>20)}
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", Unreadable(path, err)
	}
	content := string(data)
	if isText(content) {
		return content, nil
	}
	line := 1
	for text := range strings.Lines(content) {
		if !isText(text) {
			break
		}
		line++
	}
	if utf8.ValidString(content) {
		return "", plan.Problems{plan.Errorf(path, line, "", "the file is not UTF-8 text: this line has a NUL byte; remove it, or save the file with the encoding UTF-8")}
	}
	return "", plan.Problems{plan.Errorf(path, line, "", "the file is not UTF-8 text; save it with the encoding UTF-8")}
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// Unreadable explains a failure to read path.
func Unreadable(path string, err error) plan.Problems {
	if errors.Is(err, fs.ErrNotExist) {
		return plan.Problems{plan.Errorf(path, 0, "", "no such file or folder; check the path")}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return plan.Problems{plan.Errorf(path, 0, "", "cannot be read: %v; check the path and its permissions", err)}
}

// Clean gives text as it reads: without a byte-order mark, and with LF line ends.
func Clean(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, BOM), "\r\n", "\n")
}

// LineEnd gives the line end that text uses first.
func LineEnd(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// osPaths takes the operating system's paths as they are. Unlike os.DirFS it
// reaches the archive beside a folder, and problems name files as the caller does.
type osPaths struct{}

func (osPaths) Open(name string) (fs.File, error) { return os.Open(name) }

func (osPaths) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
