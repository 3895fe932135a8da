package catalog

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// The adapters import JSON with attributes, which came in Node.js 20.10.
	nodeMajor, nodeMinor = 20, 10
	nodeTimeout          = 20 * time.Second
	nodeFix              = "Install Node.js 22 or newer from https://nodejs.org. If it is not found then, run spinney daemon stop, so that Spinney reads your PATH again."
)

// nodeRuntime is Node.js as it was found. problem is empty when it can run the adapters.
type nodeRuntime struct{ path, version, problem string }

// Node reports on Node.js. A problem is only a warning, as other harnesses may not need it.
func (c *Catalog) Node(ctx context.Context) api.Finding {
	node := findNode(ctx, childEnvironment(nil))
	if node.problem != "" {
		return api.Finding{Name: "Node.js", Level: api.LevelWarning, Detail: node.problem, Fix: nodeFix}
	}
	return api.Finding{Name: "Node.js", Level: api.LevelInfo, Detail: node.version + " at " + node.path}
}

func findNode(ctx context.Context, env environment) nodeRuntime {
	node := nodeRuntime{path: env.find("node")}
	if node.path == "" {
		node.problem = "Node.js, which most harnesses need, was not found."
		return node
	}
	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, node.path, "--version")
	cmd.Env, cmd.WaitDelay = env.list(), time.Second
	out, _ := cmd.Output() // judged by what it printed
	node.version = strings.TrimSpace(string(out))
	var major, minor int
	if _, err := fmt.Sscanf(node.version, "v%d.%d", &major, &minor); err != nil {
		node.problem = fmt.Sprintf("Node.js at %s does not run: it printed no version.", node.path)
	} else if major < nodeMajor || (major == nodeMajor && minor < nodeMinor) {
		node.problem = fmt.Sprintf("Node.js %s at %s is too old for the adapters, which need at least %d.%d.", node.version, node.path, nodeMajor, nodeMinor)
	}
	return node
}

func isNodeScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 64)
	_, _ = file.Read(start)
	return bytes.HasPrefix(start, []byte("#!/usr/bin/env node"))
}
