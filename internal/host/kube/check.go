package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const askForRights = "Ask whoever runs the cluster to give you the role in Spinney's build/kubernetes/rbac.yaml."

// right is some verbs on one kind of object.
type right struct {
	group, resource string
	verbs           []string
}

// rights are all that a driver uses. build/kubernetes/rbac.yaml grants them.
var rights = []right{
	{"apps", "statefulsets", []string{"get", "list", "watch", "create", "patch", "delete"}},
	{"", "pods", []string{"get", "list", "watch", "delete"}},
	{"", "pods/exec", []string{"get", "create"}},
	{"", "persistentvolumeclaims", []string{"get", "list", "watch", "create", "patch", "delete"}},
	{"", "secrets", []string{"get", "create", "patch", "delete"}},
	{"", "events", []string{"list"}},
}

var egressRight = right{"networking.k8s.io", "networkpolicies", []string{"get", "create", "patch", "delete"}}

// Check says what would keep a host from getting a pod, as far as that can be known without making one. It stops at the first error.
func Check(ctx context.Context, spec api.KubernetesSpec) (findings []api.Finding) {
	passed := func(name, detail string, err error) bool {
		finding := api.Finding{Name: name, Level: api.LevelInfo, Detail: detail}
		if err != nil {
			failure := api.AsError(err)
			cause, fix, _ := strings.Cut(failure.Message, ". ")
			finding.Level, finding.Detail, finding.Fix = api.LevelError, strings.TrimSuffix(cause, ".")+".", fix
			if failure.Output != "" && fix != "" {
				finding.Detail += " It said: " + api.OneLine(failure.Output, 400)
			}
		}
		findings = append(findings, finding)
		return err == nil
	}
	place, err := Locate(ctx, spec)
	if !passed("kubectl", fmt.Sprintf("It uses the context %s and the namespace %s.", place.Context, place.Namespace), err) {
		return findings
	}
	missing, err := place.missingRights(ctx, spec)
	if !passed("Cluster", "It answers, and accepts your login.", err) {
		return findings
	}
	if len(missing) > 0 {
		err = api.Errorf(api.CodeHostRefused, "In the namespace %s, your account may not %s. %s", place.Namespace, strings.Join(missing, "; "), askForRights)
	}
	if !passed("Permissions", "Your account has all that agents need.", err) {
		return findings
	}
	m := manifests{name: "spinney-dry-run", spec: spec}
	objects := []object{m.secret(nil), m.volume(spec.StorageClass), m.set()}
	if spec.Egress != nil {
		objects = append(objects, m.policy())
	}
	_, warnings, err := place.run(ctx, objects, append(slices.Clone(applyArgs), "--dry-run=server")...)
	if passed("Pod", fmt.Sprintf("The cluster accepts its settings: the image %s, with a volume of %s.", m.image(), m.storage()), err) && strings.Contains(warnings, "Warning:") {
		findings = append(findings, api.Finding{Name: "Policy", Level: api.LevelWarning, Detail: api.OneLine(warnings, 400)})
	}
	return findings
}

// missingRights asks about each verb, since not every authoriser can list what it allows.
func (p Place) missingRights(ctx context.Context, spec api.KubernetesSpec) (missing []string, err error) {
	needed := slices.Clone(rights)
	if spec.Egress != nil {
		needed = append(needed, egressRight)
	}
	var reviews []object
	for _, r := range needed {
		kind, part, _ := strings.Cut(r.resource, "/")
		for _, verb := range r.verbs {
			reviews = append(reviews, object{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": object{
				"resourceAttributes": object{"namespace": p.Namespace, "group": r.group, "resource": kind, "subresource": part, "verb": verb},
			}})
		}
	}
	stdout, _, err := p.run(ctx, reviews, "create", "--output=json")
	if err != nil {
		return nil, err
	}
	answers := json.NewDecoder(bytes.NewReader(stdout))
	for _, r := range needed {
		var verbs []string
		for _, verb := range r.verbs {
			var answer struct{ Status struct{ Allowed bool } }
			if err := answers.Decode(&answer); err != nil {
				return nil, quoting(string(stdout), api.CodeHostFailed, "kubectl did not say what your account may do. See whether `kubectl auth can-i --list` works.")
			}
			if !answer.Status.Allowed {
				verbs = append(verbs, verb)
			}
		}
		if len(verbs) > 0 {
			missing = append(missing, strings.Join(verbs, ", ")+" "+r.resource)
		}
	}
	return missing, nil
}
