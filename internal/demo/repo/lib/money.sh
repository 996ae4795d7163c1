# cents AMOUNT prints an amount such as 12.50 in cents.
cents() {
  case $1 in
    *.*) echo $((${1%.*} * 100 + 1${1#*.} - 100)) ;; # the 1 keeps 08 from being octal
    *) echo $(($1 * 100)) ;;
  esac
}
