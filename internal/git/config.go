package git

import (
	"context"
	"strings"
)

// Config is the user's effective git settings, by key as `git config --list` prints it.
type Config map[string]string

func (c Config) enabled(key string) bool {
	switch strings.ToLower(c[key]) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// Signs reports whether the user signs their commits.
func (c Config) Signs() bool { return c.enabled("commit.gpgsign") }

// Config returns the settings as of its first call, or the last ProbeCommit.
func (r *Repo) Config(ctx context.Context) (Config, error) {
	r.configMu.Lock()
	defer r.configMu.Unlock()
	if r.config != nil {
		return r.config, nil
	}
	out, err := r.Exec(ctx, Call{Args: []string{"config", "--list", "--show-scope", "-z"}})
	if err != nil {
		return nil, err
	}
	r.config = Config{}
	for fields := out.Fields(); len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		if fields[0] == "command" && overriddenForEveryCall(key, value) {
			continue
		}
		r.config[key] = value
	}
	return r.config, nil
}

func overriddenForEveryCall(key, value string) bool {
	for _, setting := range standingSettings() {
		if strings.EqualFold(setting, key+"="+value) {
			return true
		}
	}
	return false
}

func (r *Repo) forgetConfig() {
	r.configMu.Lock()
	defer r.configMu.Unlock()
	r.config = nil
}
