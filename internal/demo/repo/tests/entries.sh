. ./tests/assert.sh
. ./lib/entries.sh

expect "comments and blank lines" "$(lines food,12.50 rent,700)" "$(lines '# March' food,12.50 '' rent,700 | read_entries)"
