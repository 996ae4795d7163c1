package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pawl/internal/session"
)

// watcherOptions choose what follows a run beside its display.
type watcherOptions struct{}

func (*watcherOptions) addFlags(*cobra.Command) {}

// attachWatchers starts them, and gives the function that ends them.
func (a *app) attachWatchers(context.Context, *session.Session, display, *watcherOptions) (detach func(), err error) {
	return func() {}, nil
}
