. ./tests/assert.sh
. ./lib/money.sh
. ./lib/sum.sh

expect "three amounts" 1630 "$(lines 12.50 3 0.80 | sum_cents)"
expect "no amounts" 0 "$(sum_cents </dev/null)"
