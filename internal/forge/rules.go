package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/google/go-github/v93/github"

	"pawl/internal/gitid"
)

// Required joins GitHub's two kinds of rules, which both apply: branch protection and rulesets.
func (g *gitHub) Required(ctx context.Context, base gitid.Branch) ([]Requirement, error) {
	required, err := g.requiredByProtection(ctx, base)
	if err != nil {
		return nil, err
	}
	pages := g.api.Repositories.ListRulesForBranchIter(ctx, g.owner, g.name, string(base), new(fullPages()))
	rules, err := collect(pages)
	// Some plans and older servers have no rulesets.
	if err != nil && !denied(err) {
		return nil, classify(err)
	}
	for _, rule := range rules {
		if rule, ok := rule.(*github.RequiredStatusChecksBranchRule); ok {
			for _, check := range rule.Parameters.RequiredStatusChecks {
				required = append(required, Requirement{Name: check.Context, app: check.GetIntegrationID()})
			}
		}
	}
	return required, nil
}

// requiredByProtection reads the branch itself, since only an administrator may read its protection.
func (g *gitHub) requiredByProtection(ctx context.Context, base gitid.Branch) ([]Requirement, error) {
	// The client's own GetBranch hides why a request was refused.
	path := fmt.Sprintf("repos/%s/%s/branches/%s", g.owner, g.name, url.PathEscape(string(base)))
	request, err := g.api.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, classify(err)
	}
	var branch struct {
		Protection struct {
			Required struct {
				Enforcement string                       `json:"enforcement_level"`
				Contexts    []string                     `json:"contexts"`
				Checks      []github.RequiredStatusCheck `json:"checks"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	if _, err := g.api.Do(request, &branch); err != nil && !notFound(err) {
		return nil, classify(err)
	}
	protection := branch.Protection.Required
	if protection.Enforcement == "off" {
		return nil, nil
	}
	var required []Requirement
	for _, name := range protection.Contexts {
		required = append(required, Requirement{Name: name})
	}
	for _, check := range protection.Checks {
		required = append(required, Requirement{Name: check.Context, app: check.GetAppID()})
	}
	return required, nil
}
