package githubstub

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
)

// Check is a job of GitHub Actions, or with Status a commit status.
type Check struct {
	Name, Summary, Log string
	// Result is success, failure or another conclusion, and pending before there is one.
	Result string
	Status bool
}

// SetCI sets what gives a commit's checks. Of the Server it may call only Git and Has.
func (s *Server) SetCI(ci func(commit string) []Check) {
	defer s.lock()()
	s.ci = ci
}

func (s *Server) listCheckRuns(w http.ResponseWriter, r *http.Request) {
	var runs []object
	for _, check := range s.ci(r.PathValue("commit")) {
		if check.Status {
			continue
		}
		s.logs = append(s.logs, check.Log)
		run := object{"id": len(s.logs), "name": check.Name, "status": "in_progress", "conclusion": nil, "app": object{"slug": "github-actions"}}
		if check.Result != "pending" {
			run["status"], run["conclusion"], run["output"] = "completed", check.Result, object{"summary": check.Summary}
		}
		runs = append(runs, run)
	}
	answer(w, http.StatusOK, object{"total_count": len(runs), "check_runs": page(w, r, runs)})
}

// getStatus, like GitHub's, says pending of a commit that has no status at all.
func (s *Server) getStatus(w http.ResponseWriter, r *http.Request) {
	var statuses []object
	combined := "pending"
	for _, check := range s.ci(r.PathValue("commit")) {
		if check.Status {
			if len(statuses) == 0 || combined == "success" || check.Result == "failure" {
				combined = check.Result
			}
			statuses = append(statuses, object{"context": check.Name, "state": check.Result, "description": check.Summary})
		}
	}
	answer(w, http.StatusOK, object{"state": combined, "total_count": len(statuses), "statuses": page(w, r, statuses)})
}

func (s *Server) linkToLog(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, fmt.Sprintf("%s/signed/%s", s.URL, r.PathValue("id")), http.StatusFound)
}

func (s *Server) getLog(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to the host of the logs")
	}
	defer s.lock()()
	id, _ := strconv.Atoi(r.PathValue("id"))
	_, _ = io.WriteString(w, s.logs[id-1])
}
