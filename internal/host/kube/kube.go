// Package kube gives an agent a pod and a volume of its own, through the user's kubectl.
//
// It needs only a namespace's rights, and its pods meet the restricted Pod Security Standard and hold no
// credentials for the cluster. Secrets go on kubectl's standard input, and are in the cluster only while their pod is.
package kube

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// tidyPatience bounds the taking back of a start that failed or was called off.
const tidyPatience = 20 * time.Second

// Options describes one agent's pod.
type Options struct {
	// Name is that of the StatefulSet and all that goes with it.
	Name  string
	Place Place
	Spec  api.KubernetesSpec
	// Secrets, if set, returns the variables for the pod's daemon, and why some of them have no value. It is called once the cluster has answered.
	Secrets func() (map[string]string, error)
	// Occupied says that an agent's work is on the volume, so that an empty one must not take its place.
	Occupied bool
	// BeforeMaking, if set, is called once the cluster has answered, and before anything is made in it.
	BeforeMaking func() error
	// Grace is how long a pod may be stuck with no sign that the cluster is working on it. By default, 30 seconds.
	Grace time.Duration
}

// Driver is a host.Disposable. Only Command and Explain may be called while another method is running.
type Driver struct {
	manifests
	place Place
	opts  Options
	// opened is the pod as it was when Open returned.
	opened *resource
}

// New asks nothing of the cluster.
func New(opts Options) *Driver {
	opts.Grace = cmp.Or(opts.Grace, 30*time.Second)
	return &Driver{manifests: manifests{name: opts.Name, spec: opts.Spec}, place: opts.Place, opts: opts}
}

// Open makes or wakes the pod, and waits until it runs. If that fails, it leaves no more in the cluster than it found.
func (d *Driver) Open(ctx context.Context, progress func(activity string)) (err error) {
	progress("Asking the cluster")
	found, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if found.volume.going() && d.opts.Occupied {
		return api.Errorf(api.CodeHostFailed, "The agent's volume, %s in the namespace %s, has been deleted. Take the agent over, to carry on from the copy on this machine.", d.name, d.place.Namespace)
	}
	secret, err := d.secretNow(ctx, found.pod.going())
	if err != nil {
		return err
	}
	if d.opts.BeforeMaking != nil {
		if err := d.opts.BeforeMaking(); err != nil {
			return err
		}
	}
	if found.volume != nil && found.volume.going() { // a removal that was cut short
		if err := d.Remove(ctx); err != nil {
			return err
		}
		found = holdings{}
	}
	if found.set == nil || found.set.Spec.Replicas == 0 {
		defer func() {
			if err != nil {
				d.takeBack(ctx, found)
			}
		}()
	}
	if err := d.provide(ctx, found, secret, progress); err != nil {
		return err
	}
	if d.opened = found.pod; !found.pod.running() || found.set == nil || found.set.Spec.Replicas == 0 {
		d.opened, err = d.await(ctx, progress)
	}
	return err
}

func (d *Driver) provide(ctx context.Context, found holdings, secret object, progress func(string)) (err error) {
	// The policy goes by itself, since kubectl carries on after a refusal, and the pod must not start without it.
	if d.spec.Egress != nil {
		err = d.place.apply(ctx, d.policy())
	} else if found.set != nil && found.set.Metadata.Annotations[egressNote] == "true" {
		err = d.place.remove(ctx, "networkpolicy/"+d.name)
	}
	if err != nil {
		return err
	}
	objects := []object{secret}
	switch {
	case found.volume == nil:
		progress("Making the pod and its volume")
		objects = append(objects, d.volume(d.spec.StorageClass))
	case found.volume.Spec.Resources.Requests["storage"] != d.storage():
		if err := d.place.apply(ctx, d.volume(found.volume.Spec.StorageClassName)); err != nil { // not every class can grow, and none shrinks
			slog.Warn("cannot change the size of a volume", "volume", d.name, "error", err)
		}
	}
	if err := d.place.apply(ctx, append(objects, d.set())...); err != nil {
		return err
	}
	if pod := found.pod; !pod.going() && !pod.running() && pod.Metadata.Annotations[templateNote] != d.template() {
		progress("Replacing the pod, whose settings have changed")
		return d.place.do(ctx, "delete", "--ignore-not-found", "--wait=false", "pod/"+d.podName())
	}
	return nil
}

// takeBack deletes the set too, so that the next try does not meet this one's events or its back-off.
func (d *Driver) takeBack(ctx context.Context, before holdings) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyPatience)
	defer cancel()
	if err := d.delete(ctx, before.volume == nil); err != nil {
		slog.Warn("cannot take back a pod that did not start", "pod", d.name, "error", err)
	}
}

// Command runs a script in the pod. If that gives up, the rest of its input is read: kubectl can hang
// when a command exits in the middle of an upload, as one does on a full volume.
func (d *Driver) Command(ctx context.Context, script string) *exec.Cmd {
	script = "(" + script + "\n); status=$?; [ $status != 1 ] || cat >/dev/null; exit $status"
	return d.place.kubectl(ctx, "exec", "--stdin", "--container="+container, d.podName(), "--", "sh", "-c", script)
}

// Home is on the volume.
func (*Driver) Home() string { return spinneyHome }

// Supervised is true: the daemon is the container's main process.
func (*Driver) Supervised() bool { return true }

// Close has nothing to end.
func (*Driver) Close() {}

// Sleep scales to zero, and returns once the pod and its Secret have gone.
func (d *Driver) Sleep(ctx context.Context) error {
	_, said, err := d.place.run(ctx, nil, "patch", "statefulset.apps/"+d.name, "--type=merge", `--patch={"spec":{"replicas":0}}`)
	if err != nil && !strings.Contains(said, "(NotFound)") {
		return err
	}
	return d.place.remove(ctx, "secret/"+d.name, "pod/"+d.podName())
}

// Remove deletes all that Open makes, and waits for that.
func (d *Driver) Remove(ctx context.Context) error { return d.delete(ctx, true) }

func (d *Driver) delete(ctx context.Context, volumeToo bool) error {
	things := []string{"statefulset.apps/" + d.name, "secret/" + d.name, "pod/" + d.podName()}
	if volumeToo {
		things = append(things, "persistentvolumeclaim/"+d.name)
	}
	if err := d.place.remove(ctx, things...); err != nil {
		return err
	}
	// Last, so that the pod never runs without it. An account that sets no egress needs no rights to policies.
	err := d.place.remove(ctx, "networkpolicy/"+d.name)
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.CodeHostRefused && d.spec.Egress == nil {
		return nil
	}
	return err
}
