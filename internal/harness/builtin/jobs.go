package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/harness/builtin/shell"
)

// maxJobs bounds a session's running background jobs, and also the ended ones whose output is kept.
const maxJobs = 8

// jobs are a session's background commands. They outlast a turn unless that is stopped.
type jobs struct {
	all  []*job
	last int
}

type job struct {
	*shell.Job
	id int
	// announced is set once the model has been told that it ended.
	announced bool
}

func (j *job) ended() bool {
	_, ended := j.Ended()
	return ended
}

func (j *job) state() string {
	switch code, ended := j.Ended(); {
	case !ended:
		return fmt.Sprintf("Job %d is running.", j.id)
	case code < 0:
		return fmt.Sprintf("Job %d was ended.", j.id)
	default:
		return fmt.Sprintf("Job %d ended with exit code %d.", j.id, code)
	}
}

func (js *jobs) add(started *shell.Job) (id int) {
	if oldest := slices.IndexFunc(js.all, (*job).ended); oldest >= 0 && len(js.all) >= 2*maxJobs {
		js.all = slices.Delete(js.all, oldest, oldest+1)
	}
	js.last++
	js.all = append(js.all, &job{Job: started, id: js.last})
	return js.last
}

func (js *jobs) find(id int) *job {
	if i := slices.IndexFunc(js.all, func(j *job) bool { return j.id == id }); i >= 0 {
		return js.all[i]
	}
	return nil
}

// settle returns a job's state, and forgets the job if it has ended.
func (js *jobs) settle(j *job) string {
	if !j.ended() {
		return fmt.Sprintf("Job %d is running.", j.id)
	}
	js.all = slices.DeleteFunc(js.all, func(other *job) bool { return other == j })
	return j.state()
}

func (js *jobs) running() (count int) {
	for _, j := range js.all {
		if !j.ended() {
			count++
		}
	}
	return count
}

func (js *jobs) describe() string {
	var lines []string
	for _, j := range js.all {
		lines = append(lines, j.state()+" Its command: "+j.Line)
	}
	return strings.Join(lines, "\n")
}

// news names the jobs that have ended since it was last asked.
func (js *jobs) news() string {
	var lines []string
	for _, j := range js.all {
		if j.ended() && !j.announced {
			j.announced, lines = true, append(lines, j.state())
		}
	}
	return strings.Join(lines, "\n")
}

// stopAll returns when every job and all that it started are gone.
func (js *jobs) stopAll() {
	for _, j := range js.all {
		j.Stop()
	}
	for _, j := range js.all {
		<-j.Done()
	}
	js.all = nil
}
