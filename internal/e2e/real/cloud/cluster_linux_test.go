// Package cloud tests the built program against a real Kubernetes cluster, with only a namespace's rights and under
// the restricted policy. Only the model is scripted. Unless it is given a cluster, it starts the one in build/testbed.
package cloud

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	top                   = "../../../../"
	agentImage, bareImage = "localhost/spinney-agent:test", "localhost/spinney-pause:test"
)

var (
	adminConfig = os.Getenv("SPINNEY_TEST_KUBECONFIG")
	// podsReach is an address of this machine's.
	podsReach = os.Getenv("SPINNEY_TEST_ADDRESS")
	// crampedClass gives a volume that the program does not fit in.
	crampedClass = os.Getenv("SPINNEY_TEST_CRAMPED_CLASS")
	namespace    = "spinney-test-" + api.NewID()
)

func TestMain(m *testing.M) {
	if adminConfig == "" {
		script := top + "build/testbed/cluster.sh"
		log.Fatal(syscall.Exec(script, append([]string{script}, os.Args...), os.Environ()))
	}
	_ = flag.Set("test.parallel", "6") // they mostly wait for the cluster; the command line still wins
	if err := runInNamespace(m); err != nil {
		log.Fatal(err)
	}
}

func runInNamespace(m *testing.M) error {
	if podsReach == "" {
		return errors.New("set SPINNEY_TEST_ADDRESS to an address of this machine that pods can reach")
	}
	dir, err := os.MkdirTemp("", "cloud")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// From here on, nothing finds the kubeconfig of whoever runs the tests.
	if err := errors.Join(os.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig")), os.Setenv("KUBECACHEDIR", filepath.Join(dir, "cache"))); err != nil {
		return err
	}
	defer func() { _, _ = tryAdmin("", "delete", "namespace", namespace, "--wait=false") }()
	if err := makeAccount(); err != nil {
		return err
	}
	m.Run()
	return nil
}

// makeAccount writes a kubeconfig for the account of the shipped manifest, with two more contexts that do not work.
func makeAccount() error {
	_, made := tryAdmin(fmt.Sprintf(`
		{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
		{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "scratch"}, "spec": {"hard": {"requests.ephemeral-storage": "1Gi"}}}`, namespace),
		"create", "--filename=-")
	_, granted := tryAdmin("", "apply", "--filename="+top+"build/kubernetes/rbac.yaml")
	token, issued := tryAdmin("", "create", "token", "spinney")
	cluster, found := tryAdmin("", "config", "view", "--minify", "--flatten", "--output=jsonpath={.clusters[0].cluster}")
	_, counted := tryAdmin("", "wait", "resourcequota/scratch", "--for=jsonpath={.status.used}", "--timeout=2m")
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	if err = cmp.Or(made, granted, issued, found, counted, err); err != nil {
		return err
	}
	context := func(name, cluster, user string) string {
		return fmt.Sprintf(`{"name": %q, "context": {"cluster": %q, "user": %q, "namespace": %q}}`, name, cluster, user, namespace)
	}
	config := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test", "contexts": [%s, %s, %s],
		"clusters": [{"name": "up", "cluster": %s}, {"name": "down", "cluster": {"server": "https://%s"}}],
		"users": [{"name": "spinney", "user": {"token": %q}}, {"name": "expired", "user": {"token": "made-up"}}]}`,
		context("test", "up", "spinney"), context("expired", "up", "expired"), context("down", "down", "expired"), cluster, closed.Addr(), token)
	return errors.Join(closed.Close(), os.WriteFile(os.Getenv("KUBECONFIG"), []byte(config), 0o600))
}

func tryAdmin(stdin string, args ...string) (string, error) {
	cmd := exec.Command("kubectl", append([]string{"--kubeconfig=" + adminConfig, "--namespace=" + namespace}, args...)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %v: %w: %s", args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// admin runs kubectl in the tests' namespace, as the cluster's administrator.
func admin(t *testing.T, args ...string) string {
	t.Helper()
	stdout, err := tryAdmin("", args...)
	require.NoError(t, err)
	return stdout
}

// resources lists the kinds of all that the cluster has whose names start with a pattern.
func resources(t *testing.T, name string) []string {
	t.Helper()
	var found []string
	for _, each := range strings.Fields(admin(t, "get", "statefulsets,pods,persistentvolumeclaims,secrets,networkpolicies,configmaps,services", "--output=name")) {
		if kind, rest, _ := strings.Cut(each, "/"); must(filepath.Match(name+"*", rest))(t) {
			kind, _, _ = strings.Cut(kind, ".")
			found = append(found, kind)
		}
	}
	return found
}

func inPod(t *testing.T, name, script string) string {
	t.Helper()
	return admin(t, "exec", name+"-0", "--", "sh", "-c", script)
}

// spec asks for so little that a dozen pods fit on a small node. changes is JSON, as in the settings.
func spec(t *testing.T, changes string) api.KubernetesSpec {
	t.Helper()
	made := api.KubernetesSpec{Image: agentImage, ImagePullPolicy: "Never", Storage: "1Gi", Resources: &api.Resources{Requests: map[string]string{"cpu": "50m"}}}
	require.NoError(t, json.Unmarshal([]byte("{"+changes+"}"), &made))
	return made
}
