package kube

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/netip"
	"path"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// What a host gets unless it says otherwise. The image has git, and the npm that installs harnesses.
const (
	DefaultImage   = "docker.io/library/node:22-bookworm"
	defaultStorage = "10Gi"
)

var defaultResources = api.Resources{Requests: map[string]string{"cpu": "250m", "memory": "1Gi"}}

const (
	container = "agent"
	// The volume holds Spinney's home and the user's, so that logins and harnesses' histories outlast the pod.
	volumePath, spinneyHome, userHome = "/data", "/data/spinney", "/data/home"
	user                              = 1000

	instanceLabel = "app.kubernetes.io/instance"
	// templateNote identifies the settings that a pod was made with, and egressNote marks a set that has a NetworkPolicy.
	templateNote, egressNote = "spinney/template", "spinney/egress"
)

// mainProcess becomes the daemon once the program has been uploaded. Not every sleep takes a fraction.
var mainProcess = fmt.Sprintf(`trap 'exit 0' TERM
mkdir -p "$HOME" "$SPINNEY_HOME" || exit
until [ -x %[1]s ]; do sleep 0.2 2>/dev/null || sleep 1; done
cd "$SPINNEY_HOME" && exec %[1]s daemon run`, path.Join(spinneyHome, host.Program))

type object = map[string]any

// manifests makes the objects of one agent, which all have its name.
type manifests struct {
	name string
	spec api.KubernetesSpec
}

func (m manifests) image() string   { return cmp.Or(m.spec.Image, DefaultImage) }
func (m manifests) storage() string { return cmp.Or(m.spec.Storage, defaultStorage) }
func (m manifests) podName() string { return m.name + "-0" }

func (m manifests) labels() object {
	return object{"app.kubernetes.io/name": "spinney", "app.kubernetes.io/managed-by": "spinney", instanceLabel: m.name}
}

func (m manifests) selector() object { return object{"matchLabels": object{instanceLabel: m.name}} }

func (m manifests) head(version, kind string, notes object) object {
	return object{"apiVersion": version, "kind": kind, "metadata": object{"name": m.name, "labels": m.labels(), "annotations": notes}}
}

func (m manifests) volume(class string) object {
	spec := object{"accessModes": []string{"ReadWriteOnce"}, "resources": object{"requests": object{"storage": m.storage()}}}
	if class != "" {
		spec["storageClassName"] = class
	}
	volume := m.head("v1", "PersistentVolumeClaim", object{})
	volume["spec"] = spec
	return volume
}

func (m manifests) secret(values map[string]string) object {
	data := map[string][]byte{}
	for variable, value := range values {
		data[variable] = []byte(value)
	}
	secret := m.head("v1", "Secret", object{})
	secret["data"] = data
	return secret
}

// policy admits nothing, since the link comes through the kubelet.
func (m manifests) policy() object {
	egress := m.spec.Egress
	rules := []object{{"ports": []object{{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}}}}
	var peers, ports []object
	for _, cidr := range egress.CIDRs {
		if except, open := exceptionsTo(cidr, egress.Except); open {
			peers = append(peers, object{"ipBlock": object{"cidr": cidr, "except": except}})
		}
	}
	for _, port := range egress.Ports {
		ports = append(ports, object{"protocol": "TCP", "port": port})
	}
	if len(peers) > 0 { // a rule with none would allow every address
		rule := object{"to": peers}
		if len(ports) > 0 {
			rule["ports"] = ports
		}
		rules = append(rules, rule)
	}
	policy := m.head("networking.k8s.io/v1", "NetworkPolicy", object{})
	policy["spec"] = object{"podSelector": m.selector(), "policyTypes": []string{"Ingress", "Egress"}, "egress": rules}
	return policy
}

// exceptionsTo keeps those that lie inside a range, as Kubernetes demands. The range is not open if one covers it.
func exceptionsTo(cidr string, all []string) (inside []string, open bool) {
	inside = []string{}
	whole, _ := netip.ParsePrefix(cidr) // the API server refuses a bad one
	for _, exception := range all {
		switch part, err := netip.ParsePrefix(exception); {
		case err == nil && !part.Overlaps(whole):
		case err == nil && part.Bits() <= whole.Bits():
			return nil, false
		default:
			inside = append(inside, exception)
		}
	}
	return inside, true
}

// set keeps one pod running, and never two. New settings wait for the next pod, so that they interrupt no turn.
func (m manifests) set() object {
	set := m.head("apps/v1", "StatefulSet", object{egressNote: fmt.Sprint(m.spec.Egress != nil)})
	set["spec"] = object{
		"replicas": 1, "serviceName": m.name, "selector": m.selector(), "revisionHistoryLimit": 1,
		"podManagementPolicy": "Parallel", "updateStrategy": object{"type": "OnDelete"},
		"template": object{"metadata": object{"labels": m.labels(), "annotations": object{templateNote: m.template()}}, "spec": m.pod()},
	}
	return set
}

func (m manifests) template() string {
	text, _ := json.Marshal(m.pod()) // plain values
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// pod meets the restricted Pod Security Standard.
func (m manifests) pod() object {
	main := object{
		"name": container, "image": m.image(), "command": []string{"sh", "-c", mainProcess}, "workingDir": volumePath,
		"env": []object{
			{"name": "HOME", "value": userHome}, {"name": "SPINNEY_HOME", "value": spinneyHome}, {"name": repoconfig.PodVariable, "value": m.name},
		},
		"envFrom":                  []object{{"secretRef": object{"name": m.name}}},
		"resources":                cmp.Or(m.spec.Resources, &defaultResources),
		"volumeMounts":             []object{{"name": "data", "mountPath": volumePath}},
		"securityContext":          object{"allowPrivilegeEscalation": false, "capabilities": object{"drop": []string{"ALL"}}},
		"terminationMessagePolicy": "FallbackToLogsOnError",
	}
	if m.spec.ImagePullPolicy != "" {
		main["imagePullPolicy"] = m.spec.ImagePullPolicy
	}
	pullSecrets := []object{}
	for _, name := range m.spec.ImagePullSecrets {
		pullSecrets = append(pullSecrets, object{"name": name})
	}
	pod := object{
		"containers": []object{main}, "imagePullSecrets": pullSecrets,
		"volumes":                      []object{{"name": "data", "persistentVolumeClaim": object{"claimName": m.name}}},
		"automountServiceAccountToken": false, "enableServiceLinks": false,
		// The sandbox's own first process then reaps orphans, which the daemon does not.
		"shareProcessNamespace": true,
		"securityContext": object{
			"runAsNonRoot": true, "runAsUser": user, "runAsGroup": user, "seccompProfile": object{"type": "RuntimeDefault"},
			// By default, each start would change the mode of every file.
			"fsGroup": user, "fsGroupChangePolicy": "OnRootMismatch",
		},
	}
	if m.spec.RuntimeClassName != "" {
		pod["runtimeClassName"] = m.spec.RuntimeClassName
	}
	return pod
}
