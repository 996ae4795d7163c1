// Package workload gives task graphs with known build times, to measure how
// close a schedule comes to the best possible one.
package workload

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pawl/internal/plan"
)

// Workload is a plan of units whose tasks take a known time to build.
type Workload []Unit

// Unit is a group of tasks that waits for whole other units.
type Unit struct {
	Name      string   `json:"unit"`
	DependsOn []string `json:"depends_on"`
	Tasks     []Task   `json:"tasks"`
}

// Task is one task, numbered from 1 within its unit.
type Task struct {
	Number    int   `json:"task"`
	DependsOn []int `json:"depends_on"`
	Seconds   int   `json:"seconds"`
}

// Load reads ../shared/workloads/NAME.json, from the root of the module that
// holds the working directory. The error is fs.ErrNotExist if it is absent.
func Load(name string) (Workload, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return Read(filepath.Join(dir, "..", "shared", "workloads", name+".json"))
}

// Read reads a workload from a JSON file.
func Read(path string) (Workload, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var w Workload
	if err := json.Unmarshal(data, &w); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

func (u Unit) id(number int) plan.TaskID { return plan.TaskID(fmt.Sprintf("%s/%d", u.Name, number)) }

// Plan gives the graph, with one set for each unit.
func (w Workload) Plan() ([]plan.Task, []plan.Set) {
	var tasks []plan.Task
	sets := make([]plan.Set, len(w))
	for i, u := range w {
		set := &sets[i]
		set.ID = plan.SetID(u.Name)
		for _, name := range u.DependsOn {
			set.After = append(set.After, plan.SetID(name))
		}
		for _, t := range u.Tasks {
			task := plan.Task{ID: u.id(t.Number), Title: "Build " + string(u.id(t.Number)), Group: u.Name, After: set.After}
			for _, number := range t.DependsOn {
				task.DependsOn = append(task.DependsOn, u.id(number))
			}
			tasks, set.Tasks = append(tasks, task), append(set.Tasks, task.ID)
		}
	}
	return tasks, sets
}

// Durations gives each task's build time.
func (w Workload) Durations() map[plan.TaskID]time.Duration {
	durations := map[plan.TaskID]time.Duration{}
	for _, u := range w {
		for _, t := range u.Tasks {
			durations[u.id(t.Number)] = time.Duration(t.Seconds) * time.Second
		}
	}
	return durations
}

// ReviewTime is how long the review of a build is taken to last.
func ReviewTime(build time.Duration) time.Duration { return build / 2 }

// Bound is a time that no schedule can beat: the longest path of builds with
// its last review, or all agent time shared among the jobs, whichever is larger.
func (w Workload) Bound(jobs int, review bool) time.Duration {
	tasks, sets := w.Plan()
	graph, durations := plan.NewGraph(tasks, sets), w.Durations()
	built := make([]time.Duration, len(graph.Deps))
	var longest, total time.Duration
	for _, n := range graph.Order() {
		for _, dep := range graph.Deps[n] {
			built[n] = max(built[n], built[dep])
		}
		if !graph.IsTask(n) {
			continue
		}
		build, reviewing := durations[tasks[n].ID], time.Duration(0)
		if review {
			reviewing = ReviewTime(build)
		}
		built[n] += build
		longest, total = max(longest, built[n]+reviewing), total+build+reviewing
	}
	return max(longest, total/time.Duration(jobs))
}
