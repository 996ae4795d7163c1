package forge

import (
	"context"
	"iter"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v93/github"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/version"
)

const (
	requestTimeout = time.Minute
	// maxBodyBytes keeps under GitHub's limit of 65,536 characters.
	maxBodyBytes = 65_000
)

// gitHub is a Forge on GitHub's REST API.
type gitHub struct {
	api         *github.Client
	owner, name string
	// actionsToken is set if the token may be the one that GitHub Actions gives a job.
	actionsToken bool
	// writers remembers who has write access, by login.
	writers sync.Map
}

// New gives the repository at an address. It makes no request.
func New(at Address, token string) (Forge, error) {
	api, err := github.NewClient(github.WithTransport(pacedTransport{}), github.WithAuthToken(token), github.WithURLs(&at.API, &at.API),
		github.WithUserAgent("pawl/"+strings.Fields(version.String())[0]), github.WithDisableRateLimitCheck())
	return &gitHub{api: api, owner: at.Owner, name: at.Name, actionsToken: at.inActions && !isPersonal(token)}, err
}

// pacedTransport waits as the request's context says, and only then starts the time limit.
type pacedTransport struct{}

func (pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if wait, paced := request.Context().Value(paceKey{}).(func(context.Context) error); paced {
		if err := wait(request.Context()); err != nil {
			return nil, err
		}
	}
	once := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return once.Do(request)
}

func fullPages() github.ListOptions { return github.ListOptions{PerPage: 100} }

// collect gives every item of every page.
func collect[Item any](items iter.Seq2[Item, error]) ([]Item, error) {
	var all []Item
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func (g *gitHub) Methods(ctx context.Context) ([]config.MergeMethod, error) {
	repo, _, err := g.api.Repositories.Get(ctx, g.owner, g.name)
	if err != nil {
		return nil, classify(err)
	}
	// An app's token is shown no rights at all here, whatever it may do.
	if rights := repo.GetPermissions(); rights.GetPull() && !rights.GetPush() {
		return nil, &event.Fault{
			Class: event.SetupFault, Code: event.CodeBadToken, Message: "the token may read " + g.owner + "/" + g.name + " but not write to it",
			Fix: "use the token of someone with write access, then run pawl again",
		}
	}
	var methods []config.MergeMethod
	for i, allowed := range []*bool{repo.AllowMergeCommit, repo.AllowSquashMerge, repo.AllowRebaseMerge} {
		if allowed == nil || *allowed {
			methods = append(methods, []config.MergeMethod{config.MergeCommit, config.MergeSquash, config.MergeRebase}[i])
		}
	}
	return methods, nil
}

func (g *gitHub) Tip(ctx context.Context, branch gitid.Branch) (gitid.Commit, error) {
	ref, _, err := g.api.Git.GetRef(ctx, g.owner, g.name, string(branch.Ref()))
	if notFound(err) {
		return "", nil
	}
	return gitid.Commit(ref.GetObject().GetSHA()), classify(err)
}

func pullOf(p *github.PullRequest) Pull {
	return Pull{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), Head: gitid.Commit(p.GetHead().GetSHA()), Updated: p.GetUpdatedAt().Time,
		Base: gitid.Branch(p.GetBase().GetRef()), Open: p.GetState() == "open", Merged: !p.GetMergedAt().IsZero(),
		Mergeable: p.GetMergeable(), Conflicts: p != nil && p.Mergeable != nil && !*p.Mergeable,
		Blocked: p.GetMergeableState() == "blocked", byActions: p.GetUser().GetLogin() == actionsApp+"[bot]",
	}
}

func (g *gitHub) Pulls(ctx context.Context, head gitid.Branch) (pulls []Pull, err error) {
	filter := &github.PullRequestListOptions{State: "all", Head: g.owner + ":" + string(head), ListOptions: fullPages()}
	listed, err := collect(g.api.PullRequests.ListIter(ctx, g.owner, g.name, filter))
	for _, p := range listed {
		pulls = append(pulls, pullOf(p))
	}
	return pulls, classifyRead(err, "pull requests")
}

func (g *gitHub) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := g.api.PullRequests.Get(ctx, g.owner, g.name, number)
	return pullOf(p), classify(err)
}

func fitted(body string) *string {
	if len(body) > maxBodyBytes {
		body = strings.ToValidUTF8(body[:maxBodyBytes], "") + "\n\n… `pawl report` has the rest."
	}
	return &body
}

func (g *gitHub) Create(ctx context.Context, head, base gitid.Branch, title, body string) (Pull, error) {
	p, _, err := g.api.PullRequests.Create(ctx, g.owner, g.name, github.CreatePullRequest{Title: &title, Head: string(head), Base: string(base), Body: fitted(body)})
	return pullOf(p), classify(err)
}

func (g *gitHub) Describe(ctx context.Context, number int, body string) error {
	_, _, err := g.api.PullRequests.Edit(ctx, g.owner, g.name, number, &github.PullRequest{Body: fitted(body)})
	return classify(err)
}

func (g *gitHub) Comment(ctx context.Context, number int, body string) error {
	_, _, err := g.api.Issues.CreateComment(ctx, g.owner, g.name, number, github.IssueCommentRequest{Body: *fitted(body)})
	return classify(err)
}

func (g *gitHub) Merge(ctx context.Context, number int, head gitid.Commit, method config.MergeMethod) error {
	_, _, err := g.api.PullRequests.Merge(ctx, g.owner, g.name, number, "", &github.PullRequestOptions{SHA: string(head), MergeMethod: string(method)})
	return classify(err)
}
