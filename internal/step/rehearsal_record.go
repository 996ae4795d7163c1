package step

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pawl/internal/gitid"
	"pawl/internal/version"
)

const recordFormat = 1

// volatileVariable finds the variables that differ from one terminal or login to the next, and that no check rests on.
var volatileVariable = regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|STY|GPG_TTY|SECURITYSESSIONID|` +
	`(TERM|ITERM|TMUX|SSH|KITTY|WEZTERM|VSCODE|GNOME_TERMINAL|XDG_SESSION)\w*)=`)

// rehearsalRecord lists the parts of a rehearsal that have passed under the same conditions.
type rehearsalRecord struct {
	Format int `json:"format"`
	// Conditions is a digest of all that the result rests on.
	Conditions string   `json:"conditions"`
	Passed     []string `json:"passed"`

	file string
}

func (p *Performer) recordFile() string { return filepath.Join(p.Repo.Dir, "pawl", "rehearsal.json") }

// ForgetRehearsal makes the next rehearsal try everything again.
func (p *Performer) ForgetRehearsal() error { return os.RemoveAll(p.recordFile()) }

// openRecord gives what has passed on a commit under today's conditions. A record that cannot be read is empty.
func (p *Performer) openRecord(at gitid.Rev) (*rehearsalRecord, error) {
	conditions, err := p.conditions(at)
	if err != nil {
		return nil, err
	}
	record := &rehearsalRecord{Format: recordFormat, Conditions: conditions, file: p.recordFile()}
	var stored rehearsalRecord
	data, _ := os.ReadFile(record.file)
	if json.Unmarshal(data, &stored) == nil && stored.Format == recordFormat && stored.Conditions == conditions {
		record.Passed = stored.Passed
	}
	return record, nil
}

func (r *rehearsalRecord) add(name string) {
	if slices.Contains(r.Passed, name) {
		return
	}
	r.Passed = append(r.Passed, name)
	// A record that cannot be written only costs another rehearsal.
	if data, err := json.Marshal(r); err == nil {
		_ = renameio.WriteFile(r.file, data, 0o600, renameio.WithTempDir(filepath.Dir(r.file)))
	}
}

func (p *Performer) conditions(at gitid.Rev) (string, error) {
	given, err := p.Pool.Version()
	if err != nil {
		return "", err
	}
	env := slices.DeleteFunc(os.Environ(), volatileVariable.MatchString)
	slices.Sort(env)
	cfg, sum := p.Config, sha256.New()
	_, _ = fmt.Fprintln(sum, version.String(), at.Tree, given, strings.Join(env, "\x00"))
	_, _ = fmt.Fprintln(sum, cfg.Place, cfg.Setup, cfg.Copy, cfg.Env, cfg.Sandbox, cfg.Timeouts.Check, cfg.Workspaces)
	// A folder's time changes when a program is installed in it, or removed.
	program, _ := os.Executable()
	for _, name := range append(filepath.SplitList(os.Getenv("PATH")), program) {
		if info, err := os.Stat(name); err == nil {
			_, _ = fmt.Fprintln(sum, name, info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
