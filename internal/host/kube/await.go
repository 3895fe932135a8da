package kube

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// startPatience allows for a new node and a large image.
	startPatience = 10 * time.Minute
	// diagnosisInterval spaces out the reading of events while a pod does not start.
	diagnosisInterval = 5 * time.Second
)

// await follows the pod until it runs, or plainly will not.
func (d *Driver) await(ctx context.Context, progress func(string)) (*resource, error) {
	ctx, cancel := context.WithCancel(ctx)
	pods, ended := make(chan *resource), make(chan error, 1)
	go func() {
		ended <- d.watch(ctx, pods)
		close(pods)
	}()
	defer func() {
		cancel()
		for range pods { //nolint:revive // until kubectl has ended
		}
	}()

	var events []event
	var pod *resource
	var stuckSince time.Time
	giveUp, interval := time.Now().Add(startPatience), min(d.opts.Grace, diagnosisInterval)
	diagnose := time.NewTimer(interval)
	defer diagnose.Stop()
	for shown := ""; ; {
		now := d.judge(pod, events)
		switch {
		case pod.running():
			return pod, nil
		case now.fault == nil || now.hopeful:
			stuckSince = time.Time{}
		case stuckSince.IsZero():
			stuckSince = time.Now()
		}
		switch late := time.Now().After(giveUp); {
		case now.fault != nil && (now.final || late || !stuckSince.IsZero() && time.Since(stuckSince) >= d.opts.Grace):
			return nil, now.fault
		case late:
			return nil, api.Errorf(api.CodeHostFailed, "The pod did not start within %s, and was last at this step: %s. `kubectl get events` in the namespace %s says more.", startPatience, now.activity, d.place.Namespace)
		case now.activity != shown:
			shown = now.activity
			progress(shown)
		}
		select {
		case next, watching := <-pods:
			if !watching {
				return nil, <-ended
			}
			if next.uid() != pod.uid() {
				events = nil
			}
			pod = next
		case <-diagnose.C:
			if found, err := d.inspect(ctx); err == nil && found.pod.uid() == pod.uid() {
				events = d.events(ctx, found)
			}
			diagnose.Reset(interval)
		}
	}
}

// watch sends each state of the pod, or nil once it is deleted. It returns only with an error.
func (d *Driver) watch(ctx context.Context, pods chan<- *resource) error {
	following, stop := context.WithCancel(ctx)
	defer stop()
	cmd := d.place.kubectl(following, "get", "pods", "--field-selector=metadata.name="+d.podName(), "--watch", "--output-watch-events", "--output=json")
	var said proc.Tail
	cmd.Stderr = &said
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return d.place.failed(err, "")
	}
	for changes := json.NewDecoder(stdout); ; {
		var change struct {
			Type   string
			Object *resource
		}
		if changes.Decode(&change) != nil {
			break
		}
		if change.Type == "DELETED" {
			change.Object = nil
		}
		pods <- change.Object
	}
	stop()
	switch err = cmd.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case said.String() != "":
		return d.place.failed(err, said.String())
	default:
		return api.Errorf(api.CodeHostUnreachable, "The connection to the cluster %s was lost while the pod was starting. Try again.", d.place.Context)
	}
}
