// Package assets holds the markup, styles and scripts that draw a view.Board in
// a browser, and joins them into one document that loads nothing else.
package assets

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed index.html css js
var files embed.FS

// Document is a whole page.
type Document struct {
	HTML string
	// Policy is its Content-Security-Policy: its own script and style, and no markup from strings.
	Policy string
}

// Page gives the live page, which talks only to the server that it came from.
func Page() Document { return document("page.js", "'self'", nil) }

// Report gives a page that draws the given JSON, in which "<" must be escaped, and talks to nobody.
func Report(data []byte) Document { return document("report.js", "'none'", data) }

func document(entry, connect string, data []byte) Document {
	script, style := link(entry, map[string]bool{}), styles()
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hash(script), hash(style), connect)
	parts := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data))
	return Document{HTML: parts.Replace(read("index.html")), Policy: policy}
}

// link gives a module after those that it imports, all in one scope. So an
// import takes one line and renames nothing, and top-level names are unique.
func link(module string, linked map[string]bool) string {
	if linked[module] {
		return ""
	}
	linked[module] = true
	var script strings.Builder
	for line := range strings.Lines(read("js/" + module)) {
		if strings.HasPrefix(line, "import ") {
			_, path, _ := strings.Cut(line, `"./`)
			imported, _, _ := strings.Cut(path, `"`)
			line = link(imported, linked)
		}
		script.WriteString(line)
	}
	return script.String()
}

func styles() string {
	var style strings.Builder
	names, _ := fs.Glob(files, "css/*.css")
	for _, name := range names {
		style.WriteString(read(name))
	}
	return style.String()
}

func read(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the files are part of the binary
	}
	return string(text)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
