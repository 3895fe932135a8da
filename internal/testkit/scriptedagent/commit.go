package scriptedagent

import (
	"regexp"
	"strings"
)

var listedFile = regexp.MustCompile(`(?m)^    (?:added|modified|deleted|renamed) (".*") \(`)

// commitMessage answers Spinney's request for one with "Change a.txt, b.txt", naming the files that it lists.
func commitMessage(prompt string) (message string, asked bool) {
	_, request, asked := strings.Cut(prompt, "\n\nWrite a commit message for the changes below")
	var names []string
	for _, listed := range listedFile.FindAllStringSubmatch(request, -1) {
		names = append(names, unquote(listed[1]))
	}
	return "Change " + strings.Join(names, ", "), asked
}
