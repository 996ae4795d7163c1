package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/fleetapi"
	"pawl/internal/git"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/step"
	"pawl/internal/version"
)

// cleanUpTimeout bounds the deletion of refs at the end of a run.
const cleanUpTimeout = 30 * time.Second

// coordinator sends one run's steps to the workers.
type coordinator struct {
	fleetapi.Run
	settings   config.Fleet
	client     client.Client
	remote     *remote
	header     header
	terms      terms
	remoteRefs remoteRefs

	// warned holds when the user was last told of each kind of trouble.
	warned sync.Map
	roll   struct {
		sync.Mutex
		called time.Time
		fault  *event.Fault
	}
}

// Join implements fleetapi.Fleet.
func (Temporal) Join(ctx context.Context, run fleetapi.Run) (fleetapi.Executor, error) {
	cfg := run.Local.Config
	c := &coordinator{Run: run, settings: cfg.Fleet}
	c.terms = terms{Run: run.Local.Records.Started.Run, Settings: *cfg, Prompts: run.Prompts}
	c.remoteRefs.latest = map[plan.TaskID]remoteRef{}
	shared := &c.terms.Settings
	shared.Workspaces, shared.Fleet, shared.Notify, shared.Tasks = "", config.Fleet{}, nil, nil
	if err := c.connect(ctx); err != nil {
		if c.client != nil {
			c.client.Close()
		}
		return nil, project.Refuse("%s. With --local, every step runs on this machine instead.", explain(err))
	}
	return c, nil
}

// explain gives an error in full, with its fix.
func explain(err error) string {
	if fault, ok := errors.AsType[*event.Fault](err); ok {
		return fault.Message + "; " + fault.Fix
	}
	return err.Error()
}

func (c *coordinator) connect(ctx context.Context) (err error) {
	repo := c.Local.Repo
	identity := "pawl run " + string(c.terms.Run)
	silent := slog.New(slog.DiscardHandler)
	c.client, err = dial(ctx, c.settings, c.Local.Config.SettingsDir(repo.Root), identity, silent)
	if err != nil {
		return err
	}
	if usesLFS(ctx, repo) {
		return errors.New("this repository uses Git LFS, whose files do not travel to and from workers")
	}
	if c.remote, err = openRemote(ctx, repo, c.settings.Remote); err != nil {
		return err
	}
	heartbeat := max(pace(c.Local.Config.Timeouts.Heartbeat), quickestPace)
	c.header = header{Version: version.String(), Remote: c.remote.name, Pace: heartbeat}
	if fault := c.callRoll(ctx); fault != nil {
		return fault
	}
	return nil
}

func usesLFS(ctx context.Context, repo *git.Repo) bool {
	head, _, _ := repo.Resolve(ctx, "HEAD")
	attributes, _ := fs.ReadFile(repo.FS(ctx, head.Tree), ".gitattributes")
	return bytes.Contains(attributes, []byte("filter=lfs"))
}

// callRoll asks whether any worker is there to serve the run. An answer stands for one heartbeat.
func (c *coordinator) callRoll(ctx context.Context) *event.Fault {
	c.roll.Lock()
	defer c.roll.Unlock()
	heartbeat := time.Duration(c.header.Pace)
	if time.Since(c.roll.called) < heartbeat {
		return c.roll.fault
	}
	wait := min(max(heartbeat, 2*time.Second), callTimeout)
	bounded, cancel := context.WithTimeout(ctx, wait+callTimeout)
	defer cancel()
	call, err := c.client.ExecuteActivity(bounded, client.StartActivityOptions{
		ID: "roll-call-" + rand.Text(), TaskQueue: rollCallQueue(c.settings), ScheduleToCloseTimeout: wait,
	}, rollCallActivity, c.header, c.neededAgents())
	if err == nil {
		err = call.Get(bounded, nil)
	}
	fault := refused(err)
	switch {
	case ctx.Err() != nil:
		return nil
	case err == nil || fault != nil:
	case is[*temporal.TimeoutError](err):
		fault = noWorker(c.settings)
	default:
		fault = unreachable(c.settings, err)
	}
	c.roll.called, c.roll.fault = time.Now(), fault
	return fault
}

// neededAgents gives settings that hold only the agents that the run could call.
func (c *coordinator) neededAgents() *config.Config {
	needed := &config.Config{Agents: map[plan.AgentName]config.Agent{}}
	for _, name := range c.Agents {
		needed.Agents[name] = c.terms.Settings.Agents[name]
	}
	return needed
}

// warn tells the user of trouble that is being sat out, once for all the steps that meet it.
func (c *coordinator) warn(trouble error) {
	fault, patience := step.Classify(trouble), c.header.Pace.patience()
	if last, told := c.warned.Swap(fault.Code, time.Now()); !told || time.Since(last.(time.Time)) > patience {
		c.Local.Notify(fmt.Sprintf("Waiting up to %s: %s.", patience, explain(fault)))
	}
}

// Perform implements engine.Executor.
func (c *coordinator) Perform(ctx context.Context, job step.Job) event.Result {
	if core.TypeOf(job.Kind).Remote {
		return c.dispatch(ctx, &job)
	}
	for _, landing := range job.Landings {
		c.remoteRefs.put(landing.Task, remoteRef{})
	}
	return c.Local.Perform(ctx, job)
}

// Close implements fleetapi.Executor.
func (c *coordinator) Close(finished bool) {
	c.client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
	defer cancel()
	var err error
	if finished {
		err = c.remote.clear(ctx, remotePrefix(c.terms.Run))
	} else {
		err = c.remote.delete(ctx, c.remoteRefs.all()...)
	}
	if err != nil {
		c.Local.Notify(fmt.Sprintf("Refs under %s were not deleted: %v", remotePrefix(c.terms.Run), err))
	}
}
