package planfile

import "io/fs"

// Changes collects new file contents. Reads see the changes made so far.
type Changes struct {
	// FS holds the files as they were before any change.
	FS fs.FS
	// Files holds the new content of each changed file, or nil for a file to delete.
	Files map[string][]byte
}

// NewChanges starts from the files in fsys.
func NewChanges(fsys fs.FS) *Changes { return &Changes{FS: fsys, Files: map[string][]byte{}} }

// Exists reports whether a file is there.
func (c *Changes) Exists(file string) bool {
	if content, changed := c.Files[file]; changed {
		return content != nil
	}
	return Exists(c.FS, file)
}

// Read gives a file's content.
func (c *Changes) Read(file string) (string, error) {
	if content := c.Files[file]; content != nil {
		return string(content), nil
	}
	content, problems := Read(c.FS, file)
	if problems != nil {
		return "", problems
	}
	return content, nil
}

// Edit passes a file's content through change. A file that stays the same does not count as changed.
func (c *Changes) Edit(file string, change func(content string) (string, error)) error {
	before, err := c.Read(file)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err == nil && after != before {
		c.Files[file] = []byte(after)
	}
	return err
}

// EditOrCreate is Edit, but treats a missing file as an empty one.
func (c *Changes) EditOrCreate(file string, change func(content string) (string, error)) error {
	if c.Exists(file) {
		return c.Edit(file, change)
	}
	content, err := change("")
	if err == nil && content != "" {
		c.Files[file] = []byte(content)
	}
	return err
}

// Move renames a file.
func (c *Changes) Move(from, to string) error {
	content, err := c.Read(from)
	if err != nil {
		return err
	}
	c.Files[from] = nil
	c.Files[to] = append([]byte{}, content...) // Never nil, which would delete an empty file.
	return nil
}
