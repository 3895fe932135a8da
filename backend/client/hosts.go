package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

func hostPath(name string) string { return "/v1/hosts/" + segment(name) }

// Hosts lists the hosts in the settings. It contacts none.
func (c *Client) Hosts(ctx context.Context) (api.HostList, error) {
	return get[api.HostList](ctx, c, "/v1/hosts", nil)
}

// AddHost writes a host into the settings. CheckHost then sets it up.
func (c *Client) AddHost(ctx context.Context, added api.AddHost) (api.Host, error) {
	return post[api.Host](ctx, c, "/v1/hosts", added)
}

// UpdateHost changes how a host is reached, or makes it the default cloud.
func (c *Client) UpdateHost(ctx context.Context, name string, change api.UpdateHost) (api.Host, error) {
	return send[api.Host](ctx, c, http.MethodPatch, hostPath(name), change)
}

// RemoveHost takes back what a host was given, and removes it from the settings. With force, it does so even if the host has agents or cannot be reached.
func (c *Client) RemoveHost(ctx context.Context, name string, force bool) (api.HostList, error) {
	return send[api.HostList](ctx, c, http.MethodDelete, hostPath(name)+"?force="+strconv.FormatBool(force), nil)
}

// CheckHost connects to a host, and says what it lacks. One that cannot be reached is a finding, not an error.
func (c *Client) CheckHost(ctx context.Context, name string, request api.CheckHost) (api.HostCheck, error) {
	return post[api.HostCheck](ctx, c, hostPath(name)+"/check", request)
}

// InstallOnHost returns once a harness is installed on an SSH host.
func (c *Client) InstallOnHost(ctx context.Context, name, harness string) (api.Harness, error) {
	return post[api.Harness](ctx, c, hostPath(name)+"/harnesses/"+segment(harness)+"/install", nil)
}

// OpenHostTerminal starts a shell, or a harness's login, on an SSH host.
func (c *Client) OpenHostTerminal(ctx context.Context, name string, request api.OpenHostTerminal) (api.Terminal, error) {
	return post[api.Terminal](ctx, c, hostPath(name)+"/terminals", request)
}

// AttachHostTerminal is AttachTerminal for one that OpenHostTerminal made.
func (c *Client) AttachHostTerminal(ctx context.Context, name, id string) (*TerminalViewer, error) {
	return c.attach(ctx, hostPath(name)+"/terminals/"+segment(id))
}

// CloseHostTerminal ends all that runs in a terminal that OpenHostTerminal made.
func (c *Client) CloseHostTerminal(ctx context.Context, name, id string) (api.Terminal, error) {
	return send[api.Terminal](ctx, c, http.MethodDelete, hostPath(name)+"/terminals/"+segment(id), nil)
}

// HostSecrets lists the secrets that a host is sent, and others that it could be.
func (c *Client) HostSecrets(ctx context.Context, name string) (api.HostSecrets, error) {
	return get[api.HostSecrets](ctx, c, hostPath(name)+"/secrets", nil)
}

// SendHostSecret approves a secret for a host, and sends it.
func (c *Client) SendHostSecret(ctx context.Context, name string, secret api.SendHostSecret) (api.HostSecrets, error) {
	return post[api.HostSecrets](ctx, c, hostPath(name)+"/secrets", secret)
}

// WithdrawHostSecret has a host forget a secret.
func (c *Client) WithdrawHostSecret(ctx context.Context, name, secret string) (api.HostSecrets, error) {
	return send[api.HostSecrets](ctx, c, http.MethodDelete, hostPath(name)+"/secrets/"+segment(secret), nil)
}

// SaveHostServer sets an MCP server for the agents on a host.
func (c *Client) SaveHostServer(ctx context.Context, name string, server api.SaveHostServer) (api.Host, error) {
	return post[api.Host](ctx, c, hostPath(name)+"/mcp-servers", server)
}

// RemoveHostServer takes an MCP server from the agents on a host.
func (c *Client) RemoveHostServer(ctx context.Context, name, server string) (api.Host, error) {
	return send[api.Host](ctx, c, http.MethodDelete, hostPath(name)+"/mcp-servers/"+segment(server), nil)
}
