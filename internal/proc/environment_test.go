package proc

import (
	"strings"
	"testing"
)

func TestEnvironment(t *testing.T) {
	kept, withheld := Environment(
		strings.Fields("PATH=/bin GH_TOKEN=a=b API_KEY=c db_password=d A_SECRET= MONKEY=e GIT_DIR=.git GIT_AUTHOR_NAME=f"),
		[]string{"API_KEY"})
	equal(t, strings.Join(kept, " "), "PATH=/bin API_KEY=c MONKEY=e GIT_AUTHOR_NAME=f")
	equal(t, strings.Join(withheld, " "), "A_SECRET GH_TOKEN db_password")
}
