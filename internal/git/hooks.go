package git

import (
	"context"
	"strings"
)

// HasHooks reports whether the settings name hooks, which git runs whatever core.hooksPath says.
func (c Config) HasHooks() bool {
	for key := range c {
		if strings.HasPrefix(key, "hook.") {
			return true
		}
	}
	return false
}

// ConfiguredHooks gives the settings that make another repository run the hooks
// that this one's config has for an event. An older git has no such hooks.
func (r *Repo) ConfiguredHooks(ctx context.Context, event string) (settings []string, err error) {
	config, err := r.Config(ctx)
	if err != nil || !config.HasHooks() {
		return nil, err
	}
	// git fails if the event has no hooks, and prints a word before the name of a disabled hook.
	listed, _ := r.Exec(ctx, Call{Args: []string{"hook", "list", "-z", event}})
	for _, name := range listed.Fields() {
		if command := config["hook."+name+".command"]; command != "" {
			settings = append(settings, "hook."+name+".event="+event, "hook."+name+".command="+command)
		}
	}
	return settings, ctx.Err()
}
