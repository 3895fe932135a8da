package settings

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	withPort   = lexical.Lazy(`^[^:]*:\d+$`)
	labelName  = lexical.Lazy(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)?$`)
	objectName = lexical.Lazy(`^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?)?$`)
	quantity   = lexical.Lazy(`^(\d+\.?\d*|\.\d+)([KMGTPE]i|[mkMGTPE]|[eE][+-]?\d+)?$`)
	// ownVariable would change how the daemon there finds its programs, its home or its repositories.
	ownVariable = lexical.Lazy(`(?i)^(PATH|HOME|SHELL|USER|PWD|TMPDIR|(SPINNEY|GIT|LD|DYLD)_.*)$`)
	// forgeVariable is named like one of git's own, and is not.
	forgeVariable = lexical.Lazy(`(?i)^GIT_(\w*TOKEN|PASSWORD|USERNAME)$`)
)

const (
	nameRule       = `start with a letter or a digit, and hold up to 64 of those, ".", "_" and "-"`
	kubernetesName = `be a name in lower-case letters, digits and "-"`
)

func (s Settings) validateHosts() (found *problem) {
	for _, name := range slices.Sorted(maps.Keys(s.Hosts)) {
		found = cmp.Or(found, s.Hosts[name].validate(name))
	}
	_, named := s.Hosts[s.DefaultCloud]
	_, shadowed := s.Hosts[api.HostCloud]
	return cmp.Or(found, firstUnmet(nil,
		rule{"defaultCloud", "name one of the hosts", s.DefaultCloud == "" || named},
		rule{"defaultCloud", `be the host named "cloud", since there is one`, s.DefaultCloud == "" || !shadowed || s.DefaultCloud == api.HostCloud}))
}

func (h Host) validate(name string) *problem {
	at := []string{"hosts", name}
	switch {
	case !providerName().MatchString(name):
		return &problem{at, "a host's name must " + nameRule}
	case name == api.HostLocal || name == api.HostHome || name == api.MoveToWorktree:
		return &problem{at, `a host's name must not be "local", "home" or "worktree", which stand for places on your own machine`}
	case (h.SSH == "") == (h.Kubernetes == nil):
		return &problem{at, `a host must have either "ssh", such as "me@box", or "kubernetes", such as {"namespace": "agents"}`}
	}
	found := firstUnmet(at,
		rule{"ssh", `be only the destination, such as me@box (options go in sshArgs, such as ["-p", "2222"])`, isWord(h.SSH) && !withPort().MatchString(h.SSH)},
		rule{"sshArgs", `hold each of ssh's options and values by itself, such as ["-p", "2222"]`, !slices.ContainsFunc(h.SSHArgs, isNoArgument)},
		rule{"home", `be a folder for Spinney alone, from "/" or "~/"`, h.Home == "" || isHostFolder(h.Home)},
		rule{"kubernetes", "not be set together with sshArgs or home", h.Kubernetes == nil || len(h.SSHArgs) == 0 && h.Home == ""},
		rule{"secrets", "hold the names of variables, such as GH_TOKEN, and never their values", !slices.ContainsFunc(h.Secrets, isNoVariable)},
		rule{"secrets", "not name PATH, HOME, or another variable that Spinney, git or the system depends on", !slices.ContainsFunc(h.Secrets, isOwnVariable)},
	)
	if h.Kubernetes != nil {
		found = cmp.Or(found, firstUnmet(append(at, "kubernetes"), kubernetesRules(*h.Kubernetes)...))
	}
	for _, server := range slices.Sorted(maps.Keys(h.MCPServers)) {
		var entry struct{ Command, URL string }
		if json.Unmarshal(h.MCPServers[server], &entry) != nil || server == "" || entry.Command+entry.URL == "" {
			found = cmp.Or(found, &problem{[]string{"hosts", name, "mcpServers", server}, `an MCP server must have a name, and a "command" or a "url" in double quotes`})
		}
	}
	return found
}

func kubernetesRules(k api.KubernetesSpec) []rule {
	resources, egress := *cmp.Or(k.Resources, &api.Resources{}), *cmp.Or(k.Egress, &api.Egress{})
	const quantities, ranges = `hold quantities, such as {"cpu": "500m", "memory": "4Gi"}`, `hold address ranges, such as "10.0.0.0/8"`
	return []rule{
		{"context", "be one of kubectl's contexts", !strings.HasPrefix(k.Context, "-") && !strings.ContainsFunc(k.Context, unicode.IsControl)},
		{"namespace", kubernetesName, labelName().MatchString(k.Namespace)},
		{"image", "name an image, such as node:22", isWord(k.Image)},
		{"imagePullPolicy", `be "Always", "IfNotPresent" or "Never"`, slices.Contains([]string{"", "Always", "IfNotPresent", "Never"}, k.ImagePullPolicy)},
		{"imagePullSecrets", "hold the names of Secrets", all(k.ImagePullSecrets, func(name string) bool { return name != "" && objectName().MatchString(name) })},
		{"resources.requests", quantities, all(slices.Collect(maps.Values(resources.Requests)), quantity().MatchString)},
		{"resources.limits", quantities, all(slices.Collect(maps.Values(resources.Limits)), quantity().MatchString)},
		{"storage", `be a size, such as "10Gi"`, k.Storage == "" || quantity().MatchString(k.Storage)},
		{"storageClass", kubernetesName, objectName().MatchString(k.StorageClass)},
		{"runtimeClassName", kubernetesName, objectName().MatchString(k.RuntimeClassName)},
		{"idleMinutes", notNegative, k.IdleMinutes == nil || *k.IdleMinutes >= 0},
		{"egress.cidrs", ranges, all(egress.CIDRs, isRange)},
		{"egress.except", ranges, all(egress.Except, isRange)},
		{"egress.ports", "hold numbers from 1 to 65535", all(egress.Ports, func(port int) bool { return port >= 1 && port <= 65535 })},
	}
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !holds(value) })
}

// isWord is true of what a program takes as one argument, and not as an option. It may be empty.
func isWord(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) })
}

func isNoArgument(text string) bool {
	return text == "" || strings.ContainsFunc(text, unicode.IsControl)
}

func isNoVariable(name string) bool { return name == "" || !variableName.MatchString(name) }

func isOwnVariable(name string) bool {
	return ownVariable().MatchString(name) && !forgeVariable().MatchString(name)
}

// isHostFolder refuses the user's own home, and the top of the disk, since the daemon makes its folder private.
func isHostFolder(path string) bool {
	parts := strings.Split(path, "/")
	named := slices.ContainsFunc(parts[1:], func(part string) bool { return part != "" && part != "." })
	return (parts[0] == "" || parts[0] == "~") && named && !slices.Contains(parts, "..") && !strings.ContainsFunc(path, unicode.IsControl)
}

func isRange(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

// CheckSecretName fails with api.CodeInvalid unless a host could be sent a secret of that name.
func CheckSecretName(name string) error {
	return Host{HostSpec: api.HostSpec{SSH: "any", Secrets: []string{name}}}.validate("any").refusal()
}
