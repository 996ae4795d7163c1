package checklist

import (
	"cmp"
	"strings"
)

// A field is an item such as "Priority: High", which describes its heading and is no work itself.

// describedBy gives the headings whose items are mostly fields: several have a label that comes again under another
// heading. A heading that only sorts has no fields.
func (o *outline) describedBy(list items) map[*heading]bool {
	byHeading := map[*heading]items{}
	first, isRepeated := map[string]*heading{}, map[string]bool{}
	for _, it := range list {
		byHeading[it.under] = append(byHeading[it.under], it)
		if label := it.label(); label != "" {
			first[label] = cmp.Or(first[label], it.under)
			isRepeated[label] = first[label] != it.under
		}
	}
	isField := func(it item) bool { return isRepeated[it.label()] }
	described := map[*heading]bool{}
	for h, own := range byHeading {
		sorts := h == nil || h == o.title || o.listsOpenWork(h) || finishedWords.isSubjectOf(h.title)
		described[h] = !sorts && len(own) > 1 && halfOrMore(own, isField)
	}
	return described
}

// label gives the words before an item's colon, or "".
func (it item) label() string {
	label, _, found := strings.Cut(it.text, ":")
	if !found {
		return ""
	}
	return strings.Trim(label, decoration)
}
