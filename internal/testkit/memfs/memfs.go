// Package memfs makes file systems in memory for tests.
package memfs

import "testing/fstest"

// Of returns a file system that holds the given contents, by path.
func Of(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}
