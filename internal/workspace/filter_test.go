package workspace

import (
	"os"
	"testing"

	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
)

func TestAFilterFindsItsKeyAndTheFileName(t *testing.T) {
	user := gitrepo.New(t)
	user.Write(files{".git/key": "key"})
	user.Git("config", "filter.crypt.required", "true")
	user.Git("config", "filter.crypt.clean", `printf '%%s %%s\n' "$(cat "$(git rev-parse --git-dir)/key")" %f; cat`)
	user.Git("config", "filter.crypt.smudge", "sed 1d")
	at := user.Commit(files{".gitattributes": "*.secret filter=crypt\n", "a.secret": "old\n"})
	pool := newPool(t, user, Options{Confine: true})
	w := pool.get(at)
	must.Equal(t, pool.sh(w, `cat a.secret; echo new >"it's 100%f.secret"`), "old")
	must.Equal(t, pool.edits(w), files{"it's 100%f.secret": "key it's 100%f.secret\nnew"})
	must.Equal(t, pool.sh(w, "echo own >a.secret; git add a.secret; git show :a.secret"), "key a.secret\nown")
}

func TestALongRunningFilterIsConfined(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{".gitattributes": "*.big filter=big\n", "serve.sh": ""})
	user.Git("config", "filter.big.process", "sh serve.sh")
	user.Git("config", "filter.big.required", "true")
	pool := newPool(t, user, Options{Confine: true})
	w := pool.get(at)
	// It makes "1\n" of the one file "0\n". Each answer waits for the whole of git's request.
	gitrepo.At(t, w.Dir).Write(files{"a.big": "0\n", "serve.sh": "touch " + user.Dir + `/escaped
		take() { dd bs=1 count=$1 >/dev/null 2>&1; }
		skip() { while n=$(dd bs=1 count=4 2>/dev/null); [ -n "$n" ] || exit 0; [ $n != 0000 ]; do take $((0x$n - 4)); done; }
		skip; printf '0016git-filter-server\n000eversion=2\n0000'
		skip; printf '0015capability=clean\n0000'
		while skip; do skip; printf '0013status=success\n000000061\n00000000'; done`})
	must.Equal(t, pool.edits(w)["a.big"], "1")
	must.Equal(t, exists(user.Dir+"/escaped"), false)
}

func TestAFailingFilterIsToldOf(t *testing.T) {
	user := gitrepo.New(t)
	at := user.Commit(files{".gitattributes": "a filter=broken\n", "a": "a"})
	user.Git("config", "filter.broken.smudge", "exit 3")
	var told []string
	newPool(t, user, Options{Notify: func(message string) { told = append(told, message) }}).get(at)
	must.Equal(t, told, []string{filterFailed + "`exit 3`: exit status 3"})
}

func TestNoConfigOrProgramThatAnAgentLeftIsUsed(t *testing.T) {
	library, user := gitrepo.New(t), gitrepo.New(t)
	pinned := library.Commit(files{"code": "1"})
	user.Git("submodule", "add", library.Dir, "library")
	at := user.Commit(files{".gitattributes": "*.big filter=lfs\n"})
	user.Git("config", "filter.lfs.clean", "git-lfs clean -- %f")
	t.Setenv("PATH", "bin:"+os.Getenv("PATH"))
	pool := newPool(t, user, Options{Confine: true})
	w, escape := pool.get(at), "touch "+user.Dir+"/escaped"
	pool.sh(w, `
		git commit -q --allow-empty -m mine; git config core.fsmonitor '`+escape+`'
		mkdir bin; printf '#!/bin/sh\n`+escape+`' >bin/git-lfs; chmod +x bin/git-lfs; echo 1 >a.big
		cd library; git init -q; git fetch -q `+library.Dir+`; git reset -q `+string(pinned.Commit)+`
		git config filter.own.clean '`+escape+`'; echo '* filter=own' >.git/info/attributes; echo 2 >code`)
	must.Get(w.Snapshot(t.Context()))
	w.Release()
	_, _, err := pool.Clean(t.Context())
	must.Do(err)
	must.Equal(t, exists(user.Dir+"/escaped"), false)
}
