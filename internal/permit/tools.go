package permit

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

func (j Judge) judgeMCP(name string) finding {
	f := j.byMode("Spinney cannot tell what this tool does.")
	if !strings.Contains(name, "*") {
		f = f.offering(suggest(toolMCP, name))
	}
	return j.byName(f, toolMCP, name)
}

func (j Judge) judgeFetch(call api.Tool) finding {
	var f finding
	if j.Permissions != api.PermissionsAuto {
		f = ask("It uses the network.") // it changes nothing here, but can carry what was read elsewhere
	}
	host := hostOf(call)
	if host == "" {
		return worst(j.Rules.restrict(toolFetch, anythingMayFit), j.Rules.allow(f, toolFetch, func(r rule) bool { return r.glob == "" }))
	}
	return j.byName(f.offering(suggest(toolFetch, host)), toolFetch, host)
}

func (j Judge) byName(f finding, tool tool, name string) finding {
	return worst(
		j.Rules.restrict(tool, func(r rule) fit { return fitIf(r.matchesName(name)) }),
		j.Rules.allow(f, tool, func(r rule) bool { return r.matchesName(name) }),
	)
}

// hostOf gives nothing for an address that another parser might read differently.
func hostOf(call api.Tool) string {
	var input struct{ URL string }
	_ = json.Unmarshal([]byte(call.Input), &input) // then there is no address
	address, err := url.Parse(input.URL)
	if err != nil || address.User != nil || strings.ContainsFunc(address.Host, func(c rune) bool { return c > '~' || c == '*' || c == '\\' }) {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

// judgeUnknown is for a tool that may do anything to the files that it names.
func (j Judge) judgeUnknown(call api.Tool) finding {
	var found []finding
	for _, t := range j.targets(call) {
		found = append(found, j.restrictPath(toolRead, t, false), j.restrictPath(toolWrite, t, false))
	}
	if len(found) == 0 { // it may be an MCP server's, from a harness that does not say so
		found = append(found, j.Rules.restrict(toolMCP, anythingMayFit))
	}
	return worst(append(found, j.byMode("Spinney cannot tell what this tool does."))...)
}
