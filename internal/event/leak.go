package event

import "fmt"

// CodeSecret is the code for work that holds a secret.
const CodeSecret Code = "secret_in_change"

// RemovedSecret stands where a secret was taken out of work before it went to another machine.
const RemovedSecret = "PAWL_REMOVED_A_SECRET_HERE"

// Leak is a place where a change would commit a secret. It never holds the value.
type Leak struct {
	Path string `json:"path"`
	// Name is the secret's name. It is empty where only RemovedSecret remains.
	Name string `json:"name,omitempty"`
	// InPath is set when the secret is part of the file's name, not of its content.
	InPath bool `json:"in_path,omitempty"`
}

// String says where the secret is.
func (l Leak) String() string {
	place := l.Path
	if l.InPath {
		place = "the name of " + l.Path
	}
	if l.Name == "" {
		return fmt.Sprintf("%s still holds %s, where pawl took out a secret", place, RemovedSecret)
	}
	return fmt.Sprintf("%s holds the value of %s", place, l.Name)
}
