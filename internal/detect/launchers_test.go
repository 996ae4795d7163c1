package detect

import "testing"

func TestAProgramThatALauncherCouldNotFind(t *testing.T) {
	for output, want := range map[string]string{
		"xargs: shellcheck: No such file or directory\n":                     "shellcheck",
		"timeout: failed to run command ‘bats’: No such file or directory\n": "bats",
		"nohup: failed to run command 'bats': No such file or directory\n":   "bats",
		`a_test.go:9: exec: "protoc": executable file not found in $PATH`:    "protoc",
		"Error: spawnSync ffmpeg ENOENT\n":                                   "ffmpeg",
		"cat: notes.txt: No such file or directory\n":                        "",
		"Error: ENOENT: no such file or directory, open 'a.json'\n":          "",
	} {
		if got := MissingProgram(output); got != want {
			t.Errorf("MissingProgram(%q) = %q, want %q", output, got, want)
		}
	}
}
