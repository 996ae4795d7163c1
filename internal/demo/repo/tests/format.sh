. ./tests/assert.sh
. ./lib/format.sh

expect "format_cents 1250" 12.50 "$(format_cents 1250)"
expect "format_cents 305" 3.05 "$(format_cents 305)"
expect "format_cents 0" 0.00 "$(format_cents 0)"
