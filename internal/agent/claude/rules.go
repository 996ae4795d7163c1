package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// rule is a permission rule, such as Read(./secrets/**). Its pattern starts at the
// file system's root with //, at the home folder with ~/, at the root of its own
// settings with /, and otherwise at the working folder.
type rule string

// fileTools are those whose rules name paths.
var fileTools = []string{"Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep"}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)

// ruleAt gives the rule for a pattern under a folder.
func ruleAt(tool, dir, pattern string) rule {
	return rule(tool + "(/" + filepath.Join(globEscaper.Replace(dir), pattern) + ")")
}

// parts gives an empty pattern for a rule that names no path.
func (r rule) parts() (tool, pattern string) {
	tool, rest, _ := strings.Cut(string(r), "(")
	if !slices.Contains(fileTools, tool) {
		return tool, ""
	}
	return tool, strings.TrimSuffix(rest, ")")
}

// rootedAt spells out a rule that starts at the root of its settings, so that it can stand in other settings.
func (r rule) rootedAt(root string) rule {
	tool, pattern := r.parts()
	if !strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "//") {
		return r
	}
	return ruleAt(tool, root, pattern)
}

// places are the folders between which rules are carried. folder is the project's, in both.
type places struct{ home, checkout, workspace, folder string }

// twin gives the rule for the same files on the other side: in the workspace for
// a rule about the checkout, and in the checkout for one about the working folder.
func (p places) twin(r rule) (rule, bool) {
	tool, pattern := r.parts()
	if inHome, ok := strings.CutPrefix(pattern, "~/"); ok {
		pattern = "/" + filepath.Join(globEscaper.Replace(p.home), inHome)
	}
	if p.checkout == "" || pattern == "" || strings.HasPrefix(pattern, "!") {
		return "", false
	}
	if strings.HasPrefix(pattern, "/") {
		inside, ok := strings.CutPrefix(pattern, "/"+globEscaper.Replace(p.checkout)+"/")
		return ruleAt(tool, p.workspace, inside), ok
	}
	if !strings.HasPrefix(pattern, "../") {
		pattern = "**/" + pattern // a bare name matches at any depth
	}
	return ruleAt(tool, filepath.Join(p.checkout, p.folder), pattern), true
}

func rulesOf(list string, sources ...gjson.Result) []rule {
	var rules []rule
	for _, source := range sources {
		for _, text := range texts(source.Get("permissions." + list)) {
			rules = append(rules, rule(text))
		}
	}
	return rules
}

// restrictions gives what must be added to a list of rules, deny or ask, for it to
// guard in the workspace what it guards in the checkout. Since the agent can read
// the checkout too, the rules also go on guarding that.
func (s settings) restrictions(list string, p places) []rule {
	project := rulesOf(list, projectSettings(p.workspace)...)
	for _, r := range rulesOf(list, s.project...) {
		if !slices.Contains(project, r) { // not committed yet
			project = append(project, r)
		}
	}
	// The workspace's own rules are repeated, so that they outlast an edit of their file.
	var added []rule
	for _, r := range project {
		added = append(added, r.rootedAt(p.workspace))
		if rooted := r.rootedAt(p.checkout); rooted != r && p.checkout != "" {
			added = append(added, rooted)
		}
	}
	for _, r := range slices.Concat(project, rulesOf(list, s.user, s.flag, s.managed)) {
		if twin, ok := p.twin(r); ok {
			added = append(added, twin)
		}
	}
	return added
}

// allowances gives the repository's allow rules if the user has trusted the
// checkout. The CLI ignores them in a workspace, which it has never been asked about.
func (s settings) allowances(p places) []rule {
	if !s.checkout.Get("hasTrustDialogAccepted").Bool() {
		return nil
	}
	rules := rulesOf("allow", projectSettings(p.workspace)...)
	for i, r := range rules {
		rules[i] = r.rootedAt(p.workspace)
	}
	return rules
}
