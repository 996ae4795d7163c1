package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
)

// transferTimeout bounds one push or fetch.
const transferTimeout = 10 * time.Minute

// errRefGone is returned for fetching a ref that someone has deleted.
var errRefGone = errors.New("is no longer on the remote")

// remote is the repository that code travels through, as one clone reaches it.
type remote struct {
	repo *git.Repo
	// url may hold credentials, so it never leaves this machine; name holds none.
	url, name string
}

// openRemote finds a remote by its name or URL, and proves that it takes a push.
func openRemote(ctx context.Context, repo *git.Repo, named string) (*remote, error) {
	address, err := repo.Run(ctx, "remote", "get-url", "--push", "--", named)
	if err != nil {
		address = named
		if !strings.ContainsAny(named, "/:") {
			return nil, fmt.Errorf("%s has no remote %q for code to travel through; "+
				"add it with `git remote add`, or set fleet.remote in %s", repo.Root, named, config.FileName)
		}
	}
	r := &remote{repo: repo, url: address, name: nameOf(address, repo.Root)}
	return r, r.transfer(ctx, pushing("--dry-run"), "HEAD:"+string(remotePrefix("probe"))+"head")
}

// nameOf gives the name that all of a repository's URLs share, such as example.com/team/app.
func nameOf(address, root string) string {
	host, path, hasColon := strings.Cut(address, ":")
	if strings.Contains(address, "://") {
		parsed, err := url.Parse(withoutCredentials(address))
		if err != nil {
			return withoutCredentials(address)
		}
		host, path = parsed.Hostname(), parsed.Path
	} else if !hasColon || strings.Contains(host, "/") {
		host, path = "", address
	}
	if host != "" {
		path = strings.ToLower(host[strings.LastIndex(host, "@")+1:]) + "/" + strings.Trim(path, "/")
	} else {
		path = config.Resolve(root, path)
		if real, err := filepath.EvalSymlinks(path); err == nil {
			path = real
		}
	}
	return strings.TrimSuffix(strings.TrimSuffix(path, ".git"), "/")
}

var credentials = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://\S*@`) })

func withoutCredentials(text string) string { return credentials().ReplaceAllString(text, "://") }

// pushing gives the arguments of a push that sends nothing but the refs named, whatever the user's settings.
func pushing(more ...string) []string {
	args := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}
	return append(args, more...)
}

// push puts a commit on a ref, and deletes the spent refs in the same exchange.
func (r *remote) push(ctx context.Context, ref gitid.Ref, commit gitid.Commit, spent ...gitid.Ref) error {
	return r.transfer(ctx, pushing(), append(deleting(spent), string(commit)+":"+string(ref))...)
}

func (r *remote) delete(ctx context.Context, refs ...gitid.Ref) error {
	if len(refs) == 0 {
		return nil
	}
	return r.transfer(ctx, pushing(), deleting(refs)...)
}

func deleting(refs []gitid.Ref) (specs []string) {
	for _, ref := range refs {
		specs = append(specs, ":"+string(ref))
	}
	return specs
}

// clear deletes every ref under a prefix, which this clone has none of.
func (r *remote) clear(ctx context.Context, prefix gitid.Ref) error {
	return r.transfer(ctx, pushing("--prune"), fmt.Sprintf("%s*:%[1]s*", prefix))
}

// fetch brings a ref's objects, and moves no ref here.
func (r *remote) fetch(ctx context.Context, ref gitid.Ref) error {
	args := []string{
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance",
	}
	err := r.transfer(ctx, args, string(ref))
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return backoff.Permanent(fmt.Errorf("%s %w", ref, errRefGone))
	}
	return err
}

func (r *remote) transfer(ctx context.Context, args []string, specs ...string) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	_, err := r.repo.Run(ctx, append(append(args, "--", r.url), specs...)...)
	if err == nil {
		return nil
	}
	return setUpFault(event.CodeRemoteUnreachable, "make `git push` and `git fetch` work there without a prompt",
		"the remote %s cannot be used: %s", r.name, withoutCredentials(err.Error()))
}
