. ./tests/assert.sh

expect "total" 16.05 "$(lines 12.50 3.55 | sh tally.sh total)"
expect "an unknown command" 2 "$(sh tally.sh frobnicate </dev/null 2>/dev/null || echo $?)"
