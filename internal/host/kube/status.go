package kube

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// resource is what is read of a StatefulSet, a pod or a volume claim.
type resource struct {
	Kind     string
	Metadata struct {
		UID               string
		Annotations       map[string]string
		DeletionTimestamp *time.Time
	}
	Spec struct {
		Replicas         int
		StorageClassName string
		Resources        struct{ Requests map[string]string }
	}
	Status struct {
		Phase, Reason, Message string
		Conditions             []struct{ Type, Status, Reason, Message string }
		ContainerStatuses      []containerStatus
	}
}

type containerStatus struct {
	Name             string
	RestartCount     int
	State, LastState struct {
		Running    *struct{}
		Waiting    *struct{ Reason, Message string }
		Terminated *ending
	}
}

// ending is how a container ended.
type ending struct {
	ExitCode        int
	Reason, Message string
	FinishedAt      time.Time
}

// going is true of one that is absent too.
func (r *resource) going() bool { return r == nil || r.Metadata.DeletionTimestamp != nil }

func (r *resource) uid() string {
	if r == nil {
		return ""
	}
	return r.Metadata.UID
}

// main finds the agent's container among any that the cluster has added.
func (r *resource) main() (status containerStatus) {
	if r != nil {
		if i := slices.IndexFunc(r.Status.ContainerStatuses, func(c containerStatus) bool { return c.Name == container }); i >= 0 {
			return r.Status.ContainerStatuses[i]
		}
	}
	return status
}

func (r *resource) running() bool { return !r.going() && r.main().State.Running != nil }

func (c containerStatus) lastEnding() *ending {
	return cmp.Or(c.State.Terminated, c.LastState.Terminated)
}

// holdings is what the cluster has of one agent. What it lacks is nil.
type holdings struct{ set, pod, volume *resource }

func (d *Driver) inspect(ctx context.Context) (found holdings, err error) {
	list, err := read[struct{ Items []*resource }](ctx, d.place, nil, "get", "statefulsets.apps,pods,persistentvolumeclaims", "--selector="+instanceLabel+"="+d.name)
	for _, item := range list.Items {
		switch item.Kind {
		case "StatefulSet":
			found.set = item
		case "Pod":
			found.pod = item
		case "PersistentVolumeClaim":
			found.volume = item
		}
	}
	return found, err
}

// event is something that the cluster said about one of an agent's objects.
type event struct {
	Reason, Message string
	LastTimestamp   time.Time
	InvolvedObject  struct{ UID string }
}

// events returns, oldest first, those about these very objects, and not about earlier ones of the same names.
func (d *Driver) events(ctx context.Context, about holdings) []event {
	var events []event
	for _, name := range []string{d.name, d.podName()} {
		list, _ := read[struct{ Items []event }](ctx, d.place, nil, "get", "events", "--field-selector=involvedObject.name="+name) // they only add detail
		events = append(events, list.Items...)
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.LastTimestamp.Compare(b.LastTimestamp) })
	uids := []string{about.set.uid(), about.pod.uid(), about.volume.uid()}
	return slices.DeleteFunc(events, func(e event) bool { return !slices.Contains(uids, e.InvolvedObject.UID) })
}

func latest(events []event, reasons ...string) (event, bool) {
	for _, e := range slices.Backward(events) {
		if slices.Contains(reasons, e.Reason) {
			return e, true
		}
	}
	return event{}, false
}
