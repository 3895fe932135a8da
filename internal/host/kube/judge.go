package kube

import (
	"context"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	outOfMemory = "OOMKilled"
	// killed is the status after a SIGKILL, as of a command whose container ended under it.
	killed = 137
	// statusLag is how long the kubelet may take to report that.
	statusLag = time.Second
)

// verdict is what a pod that does not run is waiting for.
type verdict struct {
	activity string
	// fault is what is wrong. It is final if waiting will not help, and hopeful if the cluster is working on it.
	fault          *api.Error
	final, hopeful bool
}

func (d *Driver) judge(pod *resource, events []event) verdict {
	if pod == nil {
		if refusal, ok := latest(events, "FailedCreate", "SuccessfulCreate"); ok && refusal.Reason == "FailedCreate" {
			return verdict{fault: d.notAdmitted(refusal.Message), final: true}
		}
		return verdict{activity: "Starting the pod"}
	}
	if pod.going() || pod.Status.Phase == "Failed" {
		return verdict{activity: "Waiting for the last pod to end"}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == "PodScheduled" && condition.Status == "False" {
			return d.unscheduled(condition.Message, events)
		}
	}
	main := pod.main()
	if waiting := main.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
			return verdict{final: true, fault: quoting(waiting.Message, api.CodeHostFailed,
				"The cluster cannot get the image %s. Check the host's image and imagePullPolicy. A private one needs imagePullSecrets.", d.image())}
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			return d.ended(&ending{ExitCode: 1, Message: waiting.Message})
		}
	}
	if last := main.lastEnding(); last != nil {
		return d.ended(last)
	}
	switch e, _ := latest(events, "FailedCreatePodSandBox", "FailedMount", "FailedAttachVolume", "Pulling", "Pulled"); e.Reason {
	case "FailedCreatePodSandBox":
		fault := quoting(e.Message, api.CodeHostFailed, "The node could not start the pod. Its network or container runtime is at fault: tell whoever runs the cluster.")
		if d.spec.RuntimeClassName != "" {
			fault.Message = "The node could not start the pod with the runtime class " + d.spec.RuntimeClassName + ". Check that its runtime is installed there, or change the host's runtimeClassName."
		}
		return verdict{activity: "Starting the pod", fault: fault}
	case "FailedMount", "FailedAttachVolume": // as when it has yet to leave the last node
		return verdict{activity: "Waiting for the volume", hopeful: true, fault: quoting(e.Message, api.CodeHostFailed, "The pod's volume could not be mounted. Tell whoever runs the cluster.")}
	case "Pulling":
		return verdict{activity: "Pulling the image " + d.image()}
	}
	return verdict{activity: "Starting the pod"}
}

func (d *Driver) unscheduled(why string, events []event) verdict {
	if strings.Contains(why, "unbound") || strings.Contains(why, "persistent volumes to bind") {
		class := "the cluster's default storage class, or it has none"
		if d.spec.StorageClass != "" {
			class = "the storage class " + d.spec.StorageClass
		}
		e, _ := latest(events, "ProvisioningFailed", "FailedBinding", "Provisioning", "ProvisioningSucceeded")
		return verdict{activity: "Waiting for a volume", hopeful: e.Reason == "Provisioning" || e.Reason == "ProvisioningSucceeded", fault: quoting(strings.TrimSpace(e.Message+"\n"+why),
			api.CodeHostFailed, "No volume of %s came from %s. Set the host's storageClass to one that `kubectl get storageclass` lists, or ask for less storage.", d.storage(), class)}
	}
	fault := quoting(why, api.CodeHostFailed, "No node can take the pod. Check that one is ready, and is open to this namespace and runtime class.")
	for _, kind := range []string{"memory", "cpu"} {
		if strings.Contains(why, "Insufficient "+kind) {
			fault.Message = "No node has enough " + strings.Replace(kind, "cpu", "CPU", 1) + " free for the pod. Lower the host's resources.requests." + kind + ", or wait for other pods to finish."
		}
	}
	// The first is the cluster autoscaler's word, and the second is Karpenter's.
	if _, growing := latest(events, "TriggeredScaleUp", "Nominated"); growing {
		return verdict{activity: "Waiting for the cluster to add a node", fault: fault, hopeful: true}
	}
	return verdict{activity: "Waiting for a node with room", fault: fault}
}

func (d *Driver) ended(last *ending) verdict {
	again := verdict{activity: "Starting the pod's daemon again"}
	switch {
	case last.wasKilled():
		again.fault = d.outOfMemory(last)
	case strings.Contains(last.Message, `"sh": executable file not found`):
		again.final, again.fault = true, quoting(last.Message, api.CodeHostFailed, "The image %s has no shell. Set the host's image to one with sh and git.", d.image())
	case isFull(last.Message):
		again.fault = d.full(last.Message)
	case strings.Contains(last.Message, "mkdir") && strings.Contains(last.Message, "Permission denied"):
		again.final, again.fault = true, quoting(last.Message, api.CodeHostFailed, "The pod's user, %d, may not write to its volume. Set the host's storageClass to one that honours fsGroup.", user)
	case last.ExitCode != 0:
		again.fault = quoting(last.Message, api.CodeHostFailed, "The pod's container does not stay up. `kubectl logs --previous %s` in the namespace %s says more.", d.podName(), d.place.Namespace)
	}
	return again
}

// wasKilled counts any SIGKILL, since a runtime can hear of the exit before it hears of the lack of memory.
func (e *ending) wasKilled() bool {
	return e != nil && (e.Reason == outOfMemory || e.Reason == "Error" && e.ExitCode == killed)
}

func (d *Driver) outOfMemory(last *ending) *api.Error {
	likely, limit, setting := "", "", "the memory in the host's resources"
	if last.Reason != outOfMemory {
		likely = " most likely"
	}
	if d.spec.Resources != nil && d.spec.Resources.Limits["memory"] != "" {
		limit, setting = " at its limit of "+d.spec.Resources.Limits["memory"], "the host's resources.limits.memory"
	}
	return api.Errorf(api.CodeHostFailed, "The pod was killed,%s because it ran out of memory%s. Its files are kept. Raise %s, which its next pod gets.", likely, limit, setting)
}

func isFull(said string) bool {
	said = strings.ToLower(said)
	return strings.Contains(said, "no space left") || strings.Contains(said, "disk is full")
}

func (d *Driver) full(said string) *api.Error {
	return quoting(said, api.CodeHostFailed, "The pod's volume is full. Raise the host's storage, which is %s. A volume that exists grows only if its storage class allows that.", d.storage())
}

func (d *Driver) notAdmitted(said string) *api.Error {
	switch {
	case strings.Contains(said, "RuntimeClass") && strings.Contains(said, "not found"):
		return quoting(said, api.CodeHostFailed, "The cluster has no runtime class %s. Set the host's runtimeClassName to one that `kubectl get runtimeclass` lists.", d.spec.RuntimeClassName)
	case strings.Contains(said, "quota"):
		return d.place.overQuota(said)
	default:
		return quoting(said, api.CodeHostRefused, "A policy of the cluster refused the pod. Change the host's settings to suit it, or ask whoever runs the cluster.")
	}
}

// RanOutOfMemory describes the kill that came before the container which Open found, and says when it was. It is nil if there was none.
func (d *Driver) RanOutOfMemory() (*api.Error, time.Time) {
	if last := d.opened.main().lastEnding(); last.wasKilled() {
		return d.outOfMemory(last), last.FinishedAt
	}
	return nil, time.Time{}
}

// Explain asks the cluster what became of the pod. It returns nil if nothing is wrong with either.
func (d *Driver) Explain(ctx context.Context, failure error, stderr string) *api.Error {
	if isFull(stderr) {
		return d.full(stderr)
	}
	if strings.Contains(stderr, "pods/exec") {
		return d.place.failed(failure, stderr)
	}
	for tries := 3; ; tries-- {
		found, err := d.inspect(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return api.AsError(err)
		}
		if why := d.whatBecameOf(found.pod); why != nil || exitCode(failure) != killed || tries == 1 {
			return why
		}
		select {
		case <-time.After(statusLag):
		case <-ctx.Done():
		}
	}
}

func (d *Driver) whatBecameOf(pod *resource) *api.Error {
	if pod != nil && pod.Status.Reason == "Evicted" {
		return quoting(pod.Status.Message, api.CodeHostUnreachable, "The pod was evicted from its node. Its files are kept, and the cluster is starting it again.")
	}
	if pod.going() || d.opened != nil && pod.uid() != d.opened.uid() {
		return api.Errorf(api.CodeHostUnreachable, "The pod was deleted, as happens when its node is drained. Its files are kept, and it carries on once it has started again.")
	}
	if main := pod.main(); main.lastEnding() != nil && (main.State.Running == nil || main.RestartCount > d.opened.main().RestartCount) {
		return d.ended(main.lastEnding()).fault
	}
	return nil
}
