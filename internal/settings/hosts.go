package settings

import "github.com/spinney-app/spinney/backend/api"

// Host is another machine or a cluster.
type Host struct {
	api.HostSpec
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
			return "", Host{}, api.Errorf(api.CodeNoCloud, "No host is the default cloud. Any machine that you can reach with ssh will do: `spinney host add NAME USER@MACHINE --default`.")
		}
	}
	found, ok := s.Hosts[name]
	if !ok {
		return "", Host{}, api.Errorf(api.CodeInvalid, "There is no host %q. `spinney host list` shows them, and `spinney host add` adds one.", name)
	}
	return name, found, nil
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
