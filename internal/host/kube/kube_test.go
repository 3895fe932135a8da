package kube

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// What one node cannot be made to do is tested here. The rest is in e2e/real/cloud.

func TestTheShippedRoleIsWhatACheckAsksFor(t *testing.T) {
	manifest, err := os.ReadFile("../../../build/kubernetes/rbac.yaml")
	require.NoError(t, err)
	for _, r := range append([]right{egressRight}, rights...) {
		assert.Contains(t, string(manifest), fmt.Sprintf("resources: [%s]\n    verbs: [%s]\n", r.resource, strings.Join(r.verbs, ", ")))
	}
	assert.Equal(t, len(rights)+1, strings.Count(string(manifest), "verbs:"))
}

func TestEgressOpensNoMoreThanIsListed(t *testing.T) {
	const dns = `{"ports": [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]}`
	for name, c := range map[string]struct {
		egress api.Egress
		want   string
	}{
		"nothing":                  {api.Egress{}, dns},
		"ports with no addresses":  {api.Egress{Ports: []int{443}}, dns},
		"a range that is excepted": {api.Egress{CIDRs: []string{"192.0.2.0/25"}, Except: []string{"192.0.2.0/24"}}, dns},
		"each exception in its own range": {
			api.Egress{CIDRs: []string{"192.0.2.0/24", "2001:db8::/32"}, Except: []string{"192.0.2.9/32"}, Ports: []int{443}},
			dns + `, {"ports": [{"protocol": "TCP", "port": 443}], "to": [
				{"ipBlock": {"cidr": "192.0.2.0/24", "except": ["192.0.2.9/32"]}}, {"ipBlock": {"cidr": "2001:db8::/32", "except": []}}]}`,
		},
	} {
		rules, err := json.Marshal(manifests{spec: api.KubernetesSpec{Egress: &c.egress}}.policy()["spec"].(object)["egress"])
		require.NoError(t, err)
		assert.JSONEq(t, "["+c.want+"]", string(rules), name)
	}
}

func TestAPodIsWaitedForWhileTheClusterWorksOnIt(t *testing.T) {
	d := New(Options{Name: "spinney-a", Spec: api.KubernetesSpec{RuntimeClassName: "kata"}})
	unscheduled := func(why string) string {
		return fmt.Sprintf(`{"conditions": [{"type": "PodScheduled", "status": "False", "message": %q}]}`, why)
	}
	const creating = `{"containerStatuses": [{"name": "proxy", "state": {"running": {}}}, {"name": "agent", "state": {"waiting": {"reason": "ContainerCreating"}}}]}`
	for name, c := range map[string]struct {
		status, event, activity, fault string
		hopeful                        bool
	}{
		"a full cluster":      {status: unscheduled("1 Insufficient memory."), activity: "a node with room", fault: "resources.requests.memory"},
		"one that grows":      {status: unscheduled("1 Insufficient memory."), event: "TriggeredScaleUp", activity: "add a node", fault: "memory", hopeful: true},
		"a volume being made": {status: unscheduled("pod has unbound immediate PersistentVolumeClaims"), event: "Provisioning", activity: "a volume", fault: "storageClass", hopeful: true},
		"a large image":       {status: creating, event: "Pulling", activity: "Pulling the image " + DefaultImage},
		"a volume elsewhere":  {status: creating, event: "FailedAttachVolume", activity: "the volume", fault: "could not be mounted", hopeful: true},
		"a missing runtime":   {status: creating, event: "FailedCreatePodSandBox", fault: "runtime class kata"},
		"an upgrade":          {status: `{"containerStatuses": [{"name": "agent", "state": {"terminated": {"exitCode": 0}}}]}`, activity: "daemon again"},
		"a full volume": {
			status: `{"containerStatuses": [{"name": "agent", "lastState": {"terminated": {"exitCode": 1, "message": "database or disk is full"}}}]}`,
			fault:  "volume is full",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pod resource
			require.NoError(t, json.Unmarshal([]byte(`{"status": `+c.status+`}`), &pod))
			got := d.judge(&pod, []event{{Reason: c.event}})
			assert.False(t, pod.running() || got.final)
			assert.Contains(t, got.activity, c.activity)
			assert.Equal(t, c.hopeful, got.hopeful)
			if c.fault == "" {
				assert.Nil(t, got.fault)
			} else {
				assert.ErrorContains(t, got.fault, c.fault)
			}
		})
	}
}

func TestACheckSaysThatKubectlIsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.Equal(t, []api.Finding{{Name: "kubectl", Level: api.LevelError, Detail: "kubectl was not found.", Fix: "Install it on your PATH, and restart the daemon."}},
		Check(t.Context(), api.KubernetesSpec{}))
}
