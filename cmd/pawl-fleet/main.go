// Command pawl-fleet is pawl with Temporal linked in. pawl hands over to it for
// a worker or a run on a fleet, and so starts faster for everything else.
package main

import (
	"os"

	"pawl/internal/cli"
	"pawl/internal/fleet"
)

func main() { os.Exit(cli.MainWith(fleet.Temporal{})) }
