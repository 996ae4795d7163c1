. ./tests/assert.sh
. ./lib/entries.sh
. ./lib/category.sh

expect "one category" "$(lines 12.50 4)" "$(lines food,12.50 rent,700 '#food,1' food,4 | amounts_in food)"
expect "a whole name" "" "$(lines seafood,20 | amounts_in food)"
