. ./tests/assert.sh
. ./lib/money.sh

expect "to_cents 12.50" 1250 "$(to_cents 12.50)"
expect "to_cents 0.08" 8 "$(to_cents 0.08)"
expect "to_cents 7" 700 "$(to_cents 7)"
expect "the old name" gone "$(command -v cents || echo gone)"
