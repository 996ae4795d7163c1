. ./tests/assert.sh

expect "odd cents" "$(lines 3.34 3.33 3.33)" "$(lines 4 6 | sh tally.sh split 3)"
expect "nobody to pay" 2 "$(sh tally.sh split 0 </dev/null 2>/dev/null || echo $?)"
