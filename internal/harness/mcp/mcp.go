// Package mcp is the built-in harness's client for MCP servers.
//
// Every wait on a server has a limit. One that fails is named in a notice and to the model, and is started again at a later use.
package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/sandbox"
)

const (
	defaultStartTimeout = 30 * time.Second
	defaultCallTimeout  = 5 * time.Minute
	// maxNameBytes is the shortest of the providers' limits.
	maxNameBytes = 64
	// maxTools leaves room for the harness's own within OpenAI's limit of 128.
	maxTools = 112
)

// Options is what a Client works with.
type Options struct {
	Servers []repoconfig.MCPServer
	// Roots are the agent's checkouts.
	Roots []string
	// Env is each local server's environment, before its own variables.
	Env     []string
	Tracker *proc.Tracker
	// Sandbox confines the repository's local servers. The user's own run free.
	Sandbox *sandbox.Policy
	// Notify must be safe for concurrent use.
	Notify func(harness.Notice)
	// StartTimeout and CallTimeout have defaults.
	StartTimeout, CallTimeout time.Duration
}

// Tool is a server's tool as the model is offered it.
type Tool struct {
	// Name is valid for every provider. Original is the server's own name for it.
	Name, Server, Original, Description string
	// Schema always describes an object.
	Schema json.RawMessage
}

// Result is what a call gave. A failure's text says what went wrong, for the model.
type Result struct {
	Text   string
	Images []harness.Image
	Failed bool
}

// Client holds one agent's servers, and is safe for concurrent use. Its owner must call Close.
type Client struct {
	opts    Options
	servers []*server
	life    context.Context
	end     context.CancelFunc
	helpers sync.WaitGroup

	// mu also guards the servers' state.
	mu          sync.Mutex
	offered     map[string]Tool
	saidTooMany bool
}

// Start begins to connect to every server, and returns at once.
func Start(opts Options) *Client {
	opts.StartTimeout, opts.CallTimeout = cmp.Or(opts.StartTimeout, defaultStartTimeout), cmp.Or(opts.CallTimeout, defaultCallTimeout)
	c := &Client{opts: opts, offered: map[string]Tool{}}
	c.life, c.end = context.WithCancel(context.Background())
	for _, config := range opts.Servers {
		s := &server{Client: c, config: config}
		c.servers = append(c.servers, s)
		s.attempt()
	}
	return c
}

// Tools returns every server's tools, in a stable order. It waits for a server's first start only: one that failed
// is tried again in the background, and one that died keeps its tools, so that a call starts it again.
func (c *Client) Tools(ctx context.Context) []Tool {
	var listing sync.WaitGroup
	lists := make([][]Tool, len(c.servers))
	for i, s := range c.servers {
		listing.Go(func() { lists[i] = s.currentTools(ctx) })
	}
	listing.Wait()
	var tools []Tool
	named := map[string]Tool{}
	for _, tool := range slices.Concat(lists...) {
		if tool.Name = nameFor(tool, false); named[tool.Name].Name != "" {
			tool.Name = nameFor(tool, true)
		}
		if named[tool.Name].Name == "" { // a server may list a tool twice
			named[tool.Name], tools = tool, append(tools, tool)
		}
	}
	c.mu.Lock()
	c.offered = named
	warn := len(tools) > maxTools && !c.saidTooMany
	c.saidTooMany = len(tools) > maxTools
	c.mu.Unlock()
	if warn {
		c.warn("The MCP servers have %d tools, and a model can be offered %d. Those from %q of %q on are left out. Switch off a server that you do not need.",
			len(tools), maxTools, tools[maxTools].Original, tools[maxTools].Server)
	}
	return tools[:min(len(tools), maxTools)]
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func nameFor(tool Tool, unique bool) string {
	name := unsafeInName.ReplaceAllString("mcp__"+tool.Server+"__"+tool.Original, "_")
	if !unique && len(name) <= maxNameBytes {
		return name
	}
	suffix := fmt.Sprintf("_%.4x", sha256.Sum256([]byte(tool.Server+"\x00"+tool.Original)))
	return name[:min(len(name), maxNameBytes-len(suffix))] + suffix
}

// Call runs a tool that Tools has returned. A call is never repeated, since the first may have had its effect.
func (c *Client) Call(ctx context.Context, name string, arguments json.RawMessage) Result {
	c.mu.Lock()
	tool, ok := c.offered[name]
	c.mu.Unlock()
	if !ok {
		return failed("No MCP server has a tool named %s.", name)
	}
	at := slices.IndexFunc(c.servers, func(s *server) bool { return s.config.Name == tool.Server })
	return c.servers[at].call(ctx, tool.Original, arguments)
}

// Close ends every server and its descendants, and waits for that. It may be repeated.
func (c *Client) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.helpers.Wait()
}

func (c *Client) warn(format string, args ...any) {
	if c.life.Err() == nil && c.opts.Notify != nil {
		c.opts.Notify(harness.Notice{Level: api.LevelWarning, Text: fmt.Sprintf(format, args...)})
	}
}

func failed(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), Failed: true}
}
