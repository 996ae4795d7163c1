set -eu

# expect WHAT WANT GOT ends the test unless GOT is WANT.
expect() {
  [ "$2" = "$3" ] && return
  echo "FAIL $1: want '$2', got '$3'" >&2
  exit 1
}

# lines prints each argument on a line of its own.
lines() { printf '%s\n' "$@"; }
