package scrutiny

import (
	"regexp"
	"strings"
	"sync"
)

type outputPatterns struct{ colour, none, some *regexp.Regexp }

var runnerOutput = sync.OnceValue(func() outputPatterns {
	either := func(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }
	return outputPatterns{
		colour: either(`\x1b\[[0-9;]*m`),
		none: either(
			`^(ok|\?)\s.*\[no (tests to run|test files)\]`,                 // go
			`^[= ]*(no tests ran|\d+ (deselected|skipped)\b.*) in [\d.]+s`, // pytest
			`^Ran 0 tests\b`,                                                             // unittest
			`^No test(s| files) found`, `^Tests:?\s+(no tests|\d+ (skipped|todo|total))`, // jest, vitest
			`^(#|ℹ) (tests|pass) 0$`,      // node --test
			`^test result: ok\. 0 passed`, // cargo
			`^0 (passing|examples)\b`,     // mocha, rspec
		),
		some: either(
			`^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage:[^\[]*(\[no statements\])?)?$`, `^--- (PASS|FAIL)`,
			`\b[1-9]\d* (passed|failed|passing|xfailed|xpassed|examples?)\b`,
			`^Ran [1-9]\d* tests?\b`, `^(#|ℹ) (pass|fail) [1-9]`, `Tests run: [1-9]`,
		),
	}
})

// RanNoTests reports whether a test runner says that it ran no test, and none
// says that it ran any.
func RanNoTests(output string) bool {
	patterns, none := runnerOutput(), false
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(patterns.colour.ReplaceAllString(line, ""))
		if strings.HasPrefix(line, "Test Suites:") || strings.HasPrefix(line, "Test Files") {
			continue // a file passes even when all of its tests are skipped
		}
		if patterns.some.MatchString(line) {
			return false
		}
		none = none || patterns.none.MatchString(line)
	}
	return none
}
