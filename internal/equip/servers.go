package equip

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/repoconfig"
)

// checkServers reads the MCP servers that this daemon was given as an agent would, and starts none.
func (e *Equipper) checkServers() []string {
	userHome, _ := os.UserHomeDir() // without one, "~/" leads nowhere, which is then said
	servers, warnings := repoconfig.GivenServers(e.opts.Home, userHome)
	for _, server := range servers {
		// A path under the working directory is only there in an agent's checkout.
		if len(server.Command) == 0 || server.Command[0] != filepath.Base(server.Command[0]) && !filepath.IsAbs(server.Command[0]) {
			continue
		}
		if _, err := exec.LookPath(server.Command[0]); err != nil {
			warnings = append(warnings, fmt.Sprintf("The MCP server %q runs %s, which was not found there.", server.Name, server.Command[0]))
		}
	}
	return warnings
}
