package cloud

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/kube"
)

func TestEachFaultOfAClusterIsExplainedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings string
		code     api.Code
		words    string
	}{
		"no such context":     {`"context": "typo"`, api.CodeHostFailed, `kubectl has no context "typo"`},
		"a cluster gone down": {`"context": "down"`, api.CodeHostUnreachable, "The cluster down cannot be reached"},
		"an expired login":    {`"context": "expired"`, api.CodeHostRefused, "did not accept your login"},
		"another's namespace": {`"namespace": "default"`, api.CodeHostRefused, "Your account may not list statefulsets in the namespace default"},
		"a missing image":     {`"image": "localhost/no-such:image"`, api.CodeHostFailed, "cannot get the image localhost/no-such:image"},
		"no shell":            {`"image": "` + bareImage + `"`, api.CodeHostFailed, "has no shell"},
		"no room":             {`"resources": {"requests": {"cpu": "4000"}}`, api.CodeHostFailed, "No node has enough CPU free"},
		"no storage class":    {`"storageClass": "typo"`, api.CodeHostFailed, "No volume of 1Gi came from the storage class typo"},
		"no runtime class":    {`"runtimeClassName": "typo"`, api.CodeHostFailed, "has no runtime class typo"},
		"a quota":             {`"resources": {"requests": {"ephemeral-storage": "2Gi"}}`, api.CodeHostFailed, "has no room for another agent"},
		"a limit too low":     {`"resources": {"limits": {"cpu": "1m"}}`, api.CodeHostFailed, "does not accept the host's settings"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opts := kube.Options{Name: "spinney-" + api.NewID(), Spec: spec(t, c.settings)}
			if name == "no room" || name == "no storage class" { // these alone could mend themselves
				opts.Grace = 3 * time.Second
			}
			var err error
			if opts.Place, err = kube.Locate(t.Context(), opts.Spec); err == nil {
				err = kube.New(opts).Open(t.Context(), func(string) {})
			}
			require.Error(t, err)
			require.Contains(t, err.Error(), c.words, api.AsError(err).Output)
			assert.Equal(t, c.code, api.AsError(err).Code)
			assert.Empty(t, resources(t, opts.Name))
		})
	}
}

func TestACheckNamesEachMissingPermissionAndMakesNothing(t *testing.T) {
	t.Parallel()
	var names []string
	for _, finding := range kube.Check(t.Context(), spec(t, `"egress": {}`)) {
		names = append(names, finding.Name)
		assert.Equal(t, api.LevelInfo, finding.Level, finding.Detail)
	}
	assert.Equal(t, []string{"kubectl", "Cluster", "Permissions", "Pod"}, names)
	assert.Empty(t, resources(t, "spinney-dry-run"))

	findings := kube.Check(t.Context(), spec(t, `"namespace": "default"`))
	last := findings[len(findings)-1]
	assert.Equal(t, api.LevelError, last.Level)
	assert.Contains(t, last.Detail, "; get, create pods/exec; ")
	assert.NotContains(t, last.Detail, "networkpolicies")
	assert.Contains(t, last.Fix, "rbac.yaml")
}

func TestALostVolumeIsNotReplacedWithAnEmptyOne(t *testing.T) {
	t.Parallel()
	opts := kube.Options{Name: "spinney-" + api.NewID(), Spec: spec(t, ""), Place: kube.Place{Context: "test", Namespace: namespace}, Occupied: true}
	assert.ErrorContains(t, kube.New(opts).Open(t.Context(), func(string) {}), "has been deleted. Take the agent over")
	assert.Empty(t, resources(t, opts.Name))
}
