package repoconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GivenServersFile is under a daemon's home. It holds the MCP servers that the user set for this host on their own machine.
const GivenServersFile = "given/mcp.json"

// WithGivenServers adds the servers in GivenServersFile. They are the user's own, so they need no approval,
// and they go before the others of the user's that have the same names.
func (f Found) WithGivenServers(spinneyHome string) Found {
	servers, warnings := f.all.reader.givenServers(spinneyHome)
	f.all.MCP, f.Warnings = slices.Concat(servers, f.all.MCP), slices.Concat(f.Warnings, warnings)
	return f
}

// GivenServers reads GivenServersFile for no checkout in particular, so a path under the working directory stays relative.
func GivenServers(spinneyHome, userHome string) (servers []MCPServer, warnings []string) {
	servers, warnings = (&reader{home: userHome, workingDir: "."}).givenServers(spinneyHome)
	for i, warning := range warnings {
		_, warnings[i], _ = strings.Cut(warning, filepath.FromSlash(GivenServersFile)+": ")
		warnings[i] = "In the host's settings, " + strings.Replace(warnings[i], "Set it, and restart Spinney's daemon.", "Send it as a secret.", 1)
	}
	return servers, warnings
}

func (r *reader) givenServers(spinneyHome string) ([]MCPServer, []string) {
	path := filepath.Join(spinneyHome, filepath.FromSlash(GivenServersFile))
	if _, err := os.Stat(path); err != nil || spinneyHome == "" {
		return nil, nil
	}
	l := r.begin()
	l.readServers(Origin{Path: path, Name: GivenServersFile})
	for i := range l.all.MCP {
		l.all.MCP[i].Source = "this host's settings"
	}
	return l.all.MCP, l.Warnings
}

// VariablesIn names the variables that the text of an MCP server's entry refers to.
func VariablesIn(text string) (names []string) {
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
