package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	rest "github.com/google/go-github/v93/github"

	"pawl/internal/forge"
	"pawl/internal/gitid"
)

// Required joins GitHub's two kinds of rules, which both apply: branch protection and rulesets.
func (r *repository) Required(ctx context.Context, base gitid.Branch) ([]forge.Requirement, error) {
	required, err := r.requiredByProtection(ctx, base)
	if err != nil {
		return nil, err
	}
	pages := r.api.Repositories.ListRulesForBranchIter(ctx, r.owner, r.name, string(base), new(fullPages()))
	rules, err := collect(pages)
	// Some plans and older servers have no rulesets.
	if err != nil && !denied(err) {
		return nil, classify(err)
	}
	for _, rule := range rules {
		if rule, ok := rule.(*rest.RequiredStatusChecksBranchRule); ok {
			for _, check := range rule.Parameters.RequiredStatusChecks {
				required = append(required, forge.Requirement{Name: check.Context, App: check.GetIntegrationID()})
			}
		}
	}
	return required, nil
}

// requiredByProtection reads the branch itself, since only an administrator may read its protection.
func (r *repository) requiredByProtection(ctx context.Context, base gitid.Branch) ([]forge.Requirement, error) {
	// The client's own GetBranch hides why a request was refused.
	path := fmt.Sprintf("repos/%s/%s/branches/%s", r.owner, r.name, url.PathEscape(string(base)))
	request, err := r.api.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, classify(err)
	}
	var branch struct {
		Protection struct {
			Required struct {
				Enforcement string                     `json:"enforcement_level"`
				Contexts    []string                   `json:"contexts"`
				Checks      []rest.RequiredStatusCheck `json:"checks"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	if _, err := r.api.Do(request, &branch); err != nil && !notFound(err) {
		return nil, classify(err)
	}
	protection := branch.Protection.Required
	if protection.Enforcement == "off" {
		return nil, nil
	}
	var required []forge.Requirement
	for _, name := range protection.Contexts {
		required = append(required, forge.Requirement{Name: name})
	}
	for _, check := range protection.Checks {
		required = append(required, forge.Requirement{Name: check.Context, App: check.GetAppID()})
	}
	return required, nil
}
