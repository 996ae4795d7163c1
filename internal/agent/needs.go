package agent

// Needs is what an agent requires from its surroundings.
type Needs struct {
	// StateDirs are folders of the agent's own that it must write. pawl makes them.
	StateDirs []string
	// StateFiles are files and folders that it must write if they exist.
	StateFiles []string
	// LoginEnv names the secret variables that its login reads.
	LoginEnv []string
	// LoginHelpers are the user's commands that its login runs.
	LoginHelpers []LoginHelper
	// BilledKey names the variable that, when set, bills calls to an API key.
	BilledKey string
	// ReportsCost is false where a dollar budget cannot be enforced.
	ReportsCost bool
	// Project names the files of a repository that steer the agent.
	Project ProjectFiles
}

// LoginHelper is a shell command that prints a credential.
type LoginHelper struct {
	// Setting is the agent's name for it, such as apiKeyHelper.
	Setting, Command string
}

// ProjectFiles are globs, from the repository's root.
type ProjectFiles struct {
	// Instructions are what the model is told.
	Instructions []string
	// Settings say what the agent may do, and what it runs unasked.
	Settings []string
}
