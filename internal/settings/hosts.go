package settings

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// Host is another machine or a cluster.
type Host struct {
	api.HostSpec
	// MCPServers are for every agent there, each in the form of mcp.json.
	MCPServers map[string]json.RawMessage `json:"mcpServers,omitempty"`
}

// clone returns a host that shares no list or map with h.
func (h Host) clone() Host {
	h.SSHArgs, h.Secrets, h.MCPServers = slices.Clone(h.SSHArgs), slices.Clone(h.Secrets), maps.Clone(h.MCPServers)
	if h.Kubernetes == nil {
		return h
	}
	k := *h.Kubernetes
	k.ImagePullSecrets = slices.Clone(k.ImagePullSecrets)
	if r := k.Resources; r != nil {
		k.Resources = &api.Resources{Requests: maps.Clone(r.Requests), Limits: maps.Clone(r.Limits)}
	}
	if e := k.Egress; e != nil {
		k.Egress = &api.Egress{CIDRs: slices.Clone(e.CIDRs), Except: slices.Clone(e.Except), Ports: slices.Clone(e.Ports)}
	}
	h.Kubernetes = &k
	return h
}

// Kind says how the host is reached.
func (h Host) Kind() api.HostKind {
	if h.Kubernetes != nil {
		return api.HostKubernetes
	}
	return api.HostSSH
}

// Host finds a host by its name, or the default cloud by api.HostCloud, and returns its own name too.
func (s Settings) Host(name string) (string, Host, error) {
	if _, named := s.Hosts[name]; !named && name == api.HostCloud {
		if name = s.Cloud(); name == "" {
			return "", Host{}, s.noCloud()
		}
	}
	found, ok := s.Hosts[name]
	if !ok {
		return "", Host{}, noHost(name)
	}
	return name, found, nil
}

func noHost(name string) error {
	return api.Errorf(api.CodeInvalid, "There is no host %q. `spinney host list` shows them, and `spinney host add` adds one.", name)
}

func (s Settings) noCloud() error {
	if len(s.Hosts) > 0 {
		return api.Errorf(api.CodeNoCloud, "No host is the default cloud. Choose one with `spinney host default NAME`.")
	}
	return api.Errorf(api.CodeNoCloud, "No host is the default cloud. Any machine that you can reach with ssh will do: `spinney host add NAME USER@MACHINE --default`.")
}

// Cloud names the default cloud: the host that is set, or else the one named cloud, or else the only one. It may be empty.
func (s Settings) Cloud() string {
	if s.DefaultCloud != "" {
		return s.DefaultCloud
	}
	for name := range s.Hosts {
		if name == api.HostCloud || len(s.Hosts) == 1 {
			return name
		}
	}
	return ""
}
