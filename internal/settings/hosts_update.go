package settings

import (
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// SetHost adds a host or changes how it is reached. It keeps the host's MCP servers, and its secrets, to which it adds the spec's.
func (f *File) SetHost(name string, spec api.HostSpec, defaultCloud bool) error {
	return f.edit(func(doc *jsonc.Document, before Settings) (err error) {
		old, exists := before.Hosts[name]
		spec.Secrets = joined(old.Secrets, spec.Secrets)
		if !exists {
			// A lone host is the default cloud without being named so, and a second must not take that from it.
			if cloud := before.Cloud(); cloud != "" && cloud != api.HostCloud && name != api.HostCloud && !defaultCloud {
				err = doc.Set([]string{"defaultCloud"}, cloud)
			}
			err = errors.Join(err, doc.Set([]string{"hosts", name}, spec))
		} else {
			write := func(key string, value any, empty bool) error {
				return setOrDelete(doc, []string{"hosts", name, key}, value, empty)
			}
			err = errors.Join(write("ssh", spec.SSH, spec.SSH == ""), write("sshArgs", spec.SSHArgs, len(spec.SSHArgs) == 0), write("home", spec.Home, spec.Home == ""),
				write("kubernetes", spec.Kubernetes, spec.Kubernetes == nil), write("secrets", spec.Secrets, len(spec.Secrets) == 0))
		}
		if defaultCloud || name == api.HostCloud && before.DefaultCloud != "" {
			err = errors.Join(err, doc.Set([]string{"defaultCloud"}, name))
		}
		return err
	})
}

// SetDefaultCloud says which host api.HostCloud stands for.
func (f *File) SetDefaultCloud(name string) error {
	return f.editHost(name, func(doc *jsonc.Document, _ Host) error { return doc.Set([]string{"defaultCloud"}, name) })
}

// RemoveHost also removes the choice of it as the default cloud.
func (f *File) RemoveHost(name string) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		err := doc.Delete([]string{"hosts", name})
		if before.DefaultCloud == name {
			err = errors.Join(err, doc.Delete([]string{"defaultCloud"}))
		}
		return err
	})
}

// AllowSecret adds a name to those of the secrets that a host may be sent, or removes it.
func (f *File) AllowSecret(name, secret string, allowed bool) error {
	return f.editHost(name, func(doc *jsonc.Document, before Host) error {
		secrets := joined(before.Secrets, []string{secret})
		if !allowed {
			secrets = slices.DeleteFunc(secrets, func(each string) bool { return each == secret })
		}
		return setOrDelete(doc, []string{"hosts", name, "secrets"}, secrets, len(secrets) == 0)
	})
}

// SetHostServer writes an MCP server in the form of mcp.json, in place of any of that name.
func (f *File) SetHostServer(name string, server api.SaveHostServer) error {
	entry := struct {
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}{Env: server.Env, URL: server.URL, Headers: server.Headers}
	local := len(server.Command) > 0
	if local {
		entry.Command, entry.Args = server.Command[0], server.Command[1:]
	}
	if found := firstUnmet(nil,
		rule{"an MCP server's name", nameRule, providerName().MatchString(server.Name)},
		rule{"an MCP server", "have either a command or a URL", local != (server.URL != "")},
		rule{"an MCP server's URL", "be an http or https address", local || isWebAddress(server.URL)},
		rule{"an MCP server", "have variables only with a command, and headers only with a URL", local && len(server.Headers) == 0 || !local && len(server.Env) == 0},
	); found != nil {
		return found.refusal()
	}
	return f.editHost(name, func(doc *jsonc.Document, _ Host) error {
		return doc.Set([]string{"hosts", name, "mcpServers", server.Name}, entry)
	})
}

// RemoveHostServer fails with api.CodeNotFound if the host has no such MCP server.
func (f *File) RemoveHostServer(name, server string) error {
	return f.editHost(name, func(doc *jsonc.Document, before Host) error {
		if _, exists := before.MCPServers[server]; !exists {
			return api.Errorf(api.CodeNotFound, "The host %s has no MCP server named %q.", name, server)
		}
		return doc.Delete([]string{"hosts", name, "mcpServers", server})
	})
}

func (f *File) editHost(name string, change func(*jsonc.Document, Host) error) error {
	return f.edit(func(doc *jsonc.Document, before Settings) error {
		found, exists := before.Hosts[name]
		if !exists {
			return noHost(name)
		}
		return change(doc, found)
	})
}

func setOrDelete(doc *jsonc.Document, keys []string, value any, empty bool) error {
	if empty {
		return doc.Delete(keys)
	}
	return doc.Set(keys, value)
}

func joined(names, more []string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
