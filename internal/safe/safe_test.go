package safe_test

import (
	"os/exec"
	"testing"

	"pawl/internal/safe"
)

func TestNothingIsLeftForATerminalToActOn(t *testing.T) {
	for _, c := range []struct{ text, block, line string }{
		{"größe 大", "größe 大", "größe 大"},
		{" a\r\n\tb ", " a\n\tb ", "a b"},
		{"\x1b[2J\a\x00\x7f", "�[2J���", "�[2J���"},
		{"\u009b2J\x9b", "�2J�", "�2J�"},
		{"a\u202eb", "a�b", "a�b"},
	} {
		if block, line := safe.Block(c.text), safe.Line(c.text); block != c.block || line != c.line {
			t.Errorf("%q gave the block %q and the line %q", c.text, block, line)
		}
	}
}

func TestAShellReadsAWordBackUnchanged(t *testing.T) {
	for _, text := range []string{"app/1", "", "two words", "it's", "$(echo x)", "`echo x`", "a;b", "*", "~", "#", `\`, `"`, "größe"} {
		out, err := exec.Command("sh", "-c", "printf '<%s>' "+safe.Word(text)).Output()
		if err != nil || string(out) != "<"+text+">" {
			t.Errorf("%q came back as %s: %v", text, out, err)
		}
	}
	if got := safe.Word("app/1"); got != "app/1" {
		t.Errorf("a plain word became %s", got)
	}
}
