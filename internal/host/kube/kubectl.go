package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// requestPatience allows for a sign-in plugin that opens a browser, and for a pod that takes all its time to end.
const requestPatience = 2 * time.Minute

// Place is a namespace of a cluster, as kubectl names them.
type Place struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
}

// Locate fills in what a host leaves to kubectl's configuration. It asks no cluster.
func Locate(ctx context.Context, spec api.KubernetesSpec) (Place, error) {
	asked := Place{Context: spec.Context, Namespace: spec.Namespace}
	config, err := read[struct {
		Contexts []struct {
			Name    string
			Context struct{ Namespace string }
		}
	}](ctx, asked, nil, "config", "view", "--minify")
	if err != nil {
		return asked, err
	}
	if len(config.Contexts) == 0 {
		return asked, errNoContext
	}
	found := config.Contexts[0]
	return Place{Context: found.Name, Namespace: cmp.Or(spec.Namespace, found.Context.Namespace, "default")}, nil
}

func (p Place) kubectl(ctx context.Context, args ...string) *exec.Cmd {
	var flags []string
	if p.Context != "" {
		flags = append(flags, "--context="+p.Context)
	}
	if p.Namespace != "" {
		flags = append(flags, "--namespace="+p.Namespace)
	}
	cmd := exec.CommandContext(ctx, "kubectl", slices.Concat(flags, args)...)
	cmd.Env, cmd.WaitDelay = proc.Inherited(), time.Second // a sign-in plugin's children may hold the pipes
	return cmd
}

// run gives kubectl any objects on its standard input, which keeps them out of process lists.
func (p Place) run(ctx context.Context, objects []object, args ...string) (stdout []byte, stderr string, err error) {
	limited, cancel := context.WithTimeout(ctx, requestPatience)
	defer cancel()
	cmd := p.kubectl(limited, args...)
	if len(objects) > 0 {
		list, _ := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": objects}) // plain values
		// The API server checks every field, and kubectl's own check would download its whole schema.
		cmd.Args, cmd.Stdin = append(cmd.Args, "--validate=false", "--filename=-"), bytes.NewReader(list)
	}
	var said proc.Tail
	cmd.Stderr = &said
	switch stdout, err = cmd.Output(); {
	case err == nil:
		return stdout, said.String(), nil
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case limited.Err() != nil:
		return nil, "", quoting(said.String(), api.CodeHostUnreachable, "The cluster %s did not finish a request within %s. Try again, and see whether `kubectl get pods` answers.", p.Context, requestPatience)
	default:
		return nil, said.String(), p.failed(err, said.String())
	}
}

func (p Place) do(ctx context.Context, args ...string) error {
	_, _, err := p.run(ctx, nil, args...)
	return err
}

// applyArgs has the server do the merging. kubectl's own way would copy a Secret's values into an annotation.
var applyArgs = []string{"apply", "--server-side", "--force-conflicts", "--field-manager=spinney"}

func (p Place) apply(ctx context.Context, objects ...object) error {
	_, _, err := p.run(ctx, objects, applyArgs...)
	return err
}

// remove deletes things named as KIND/NAME, and waits until they have gone.
func (p Place) remove(ctx context.Context, things ...string) error {
	return p.do(ctx, append([]string{"delete", "--ignore-not-found"}, things...)...)
}

func read[T any](ctx context.Context, p Place, objects []object, args ...string) (answer T, err error) {
	stdout, _, err := p.run(ctx, objects, append(args, "--output=json")...)
	if err == nil && json.Unmarshal(stdout, &answer) != nil {
		err = quoting(string(stdout), api.CodeHostFailed, "kubectl printed something other than the JSON that it was asked for. If it is a wrapper, have that print to stderr.")
	}
	return answer, err
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}
