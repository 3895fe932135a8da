package repoconfig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/backend/api"
)

// GivenDefinitionsFile is under a daemon's home. It holds the definitions that the user has on their own machine.
const GivenDefinitionsFile = "given/definitions.json"

// maxGivenDefinitionBytes keeps a large collection from stopping every link.
const maxGivenDefinitionBytes = 4 << 20

// DefinitionsToGive lists the definitions in Spinney's home and the user's, without the paths of this machine.
func DefinitionsToGive(spinneyHome, home string) (given api.DefinitionList) {
	size := 0
	for _, d := range LoadDefinitions(nil, spinneyHome, home).Definitions {
		if size += len(d.Prompt) + len(d.Description); size > maxGivenDefinitionBytes {
			given.Warnings = []string{fmt.Sprintf("Your definitions are together larger than the limit of 4 MiB for a host, so %s and those after it were not sent.", d.Name)}
			break
		}
		d.Source = ""
		given.Definitions = append(given.Definitions, d)
	}
	return given
}

// givenDefinitions counts them all as the user's own, since this daemon did not save them and cannot remove them.
func givenDefinitions(spinneyHome string) (given api.DefinitionList) {
	path := filepath.Join(spinneyHome, filepath.FromSlash(GivenDefinitionsFile))
	text, err := os.ReadFile(path)
	if err != nil || spinneyHome == "" {
		return given
	}
	if err := json.Unmarshal(text, &given); err != nil {
		return api.DefinitionList{Warnings: []string{fmt.Sprintf("%s is damaged, so it was not used. It is written again with the next link.", path)}}
	}
	for i := range given.Definitions {
		given.Definitions[i].Scope, given.Definitions[i].Source = api.DefinitionUser, path
	}
	return given
}
