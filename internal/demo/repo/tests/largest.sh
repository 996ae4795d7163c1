. ./tests/assert.sh
. ./lib/money.sh
. ./lib/largest.sh

expect "compared as numbers" rent,700 "$(lines food,9.99 rent,700 books,80.00 | largest_entry)"
expect "a tie" tea,3 "$(lines tea,3 bus,3.00 | largest_entry)"
