package safe

import "regexp"

var colourCode = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

// Uncoloured takes the codes for colour and style out of a program's output.
// That can join the halves of a secret, so redact the result.
func Uncoloured(output string) string { return colourCode.ReplaceAllString(output, "") }
