package githubstub

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// Check is a job of GitHub Actions, or with Status a commit status.
type Check struct {
	Name, Summary, Log string
	// Result is success, failure or another conclusion, and pending before there is one.
	Result string
	Status bool
	// Workflow and Run number the job's workflow, and which run of that on the commit it belongs to.
	Workflow, Run int
	// Unlisted is a job that has no check run yet, so that only its workflow run shows it.
	Unlisted bool
}

// suite is the id of the job's workflow run, and of that run's check suite.
func (c Check) suite() int { return 1 + c.Workflow + 100*c.Run }

// progress gives the fields by which check runs and workflow runs say how they stand.
func progress(result string) object {
	if result == "pending" {
		return object{"status": "in_progress", "conclusion": nil}
	}
	return object{"status": "completed", "conclusion": result}
}

// SetCI sets what gives a commit's checks. Of the Server it may call only Git and Has.
func (s *Server) SetCI(ci func(commit string) []Check) {
	defer s.lock()()
	s.ci = ci
}

// listCheckRuns, like GitHub's, gives the runs of every suite, the newest first.
func (s *Server) listCheckRuns(w http.ResponseWriter, r *http.Request) {
	var runs []object
	for _, check := range s.ci(r.PathValue("commit")) {
		if check.Status || check.Unlisted {
			continue
		}
		s.logs = append(s.logs, check.Log)
		run := progress(check.Result)
		maps.Copy(run, object{
			"id": len(s.logs), "name": check.Name, "app": object{"id": ActionsApp, "slug": "github-actions"},
			"check_suite": object{"id": check.suite()}, "started_at": moment(check.Run),
			"output": object{"summary": check.Summary},
		})
		runs = append(runs, run)
	}
	slices.Reverse(runs)
	answer(w, http.StatusOK, object{"total_count": len(runs), "check_runs": page(w, r, runs)})
}

func (s *Server) listWorkflowRuns(w http.ResponseWriter, r *http.Request) {
	// The job that stands worst decides how its run stands.
	worst := map[int]Check{}
	for _, job := range s.ci(r.URL.Query().Get("head_sha")) {
		other, known := worst[job.suite()]
		if !job.Status && (!known || other.Result == "success" || job.Result == "pending") {
			worst[job.suite()] = job
		}
	}
	var runs []object
	for _, suite := range slices.Backward(slices.Sorted(maps.Keys(worst))) {
		job := worst[suite]
		run := progress(job.Result)
		maps.Copy(run, object{
			"id": suite, "check_suite_id": suite, "workflow_id": 1 + job.Workflow,
			"name": "CI", "event": "pull_request",
		})
		runs = append(runs, run)
	}
	answer(w, http.StatusOK, object{"total_count": len(runs), "workflow_runs": page(w, r, runs)})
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
