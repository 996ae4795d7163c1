package sandbox

import (
	"strings"
	"testing"
)

func TestSeatbeltOptions(t *testing.T) {
	t.Parallel()
	rules := Rules{
		Writable:   []string{"/cache/tool/downloads", `/work ") (allow default`, "/cache"},
		ReadOnly:   []string{"/cache/tool"},
		Unreadable: []string{"/repo/.git/pawl", "/repo"},
		Readable:   []string{"/repo/.git"},
	}
	got := strings.ReplaceAll(strings.Join(rules.SeatbeltOptions(), "\n"), "-D\n", "-D ")
	const want = `-D P0=/cache
-D P1=/cache/tool
-D P2=/cache/tool/downloads
-D P3=/work ") (allow default
-D P4=/repo
-D P5=/repo/.git
-D P6=/repo/.git/pawl
-p
(version 1)
(allow default)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))
(allow file-write* (subpath (param "P0")))
(deny file-write* (subpath (param "P1")))
(allow file-write* (subpath (param "P2")))
(allow file-write* (subpath (param "P3")))
(deny file-read-data process-exec (subpath (param "P4")))
(allow file-read-data process-exec (subpath (param "P5")))
(deny file-read-data process-exec (subpath (param "P6")))
(allow file-read-data (vnode-type DIRECTORY))
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
