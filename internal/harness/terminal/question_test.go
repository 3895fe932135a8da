package terminal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAPlainRequestForConsentIsAQuestion(t *testing.T) {
	const menu = "│ Run the tests? │\r\n│ ❯ 1. Yes │\r\n│   2. Yes, always │\r\n│   3. No, and say why │\r\n╰───╯\r\n"
	for output, want := range map[string]string{
		"Done.\r\nOverwrite a.txt? [y/N] ":        "Overwrite a.txt? [y/N]",
		"Go on (yes/no)? ye":                      "Go on (yes/no)? ye",
		"Add it? (Y)es/(N)o/(A)ll [Yes]: ":        "Add it? (Y)es/(N)o/(A)ll [Yes]:",
		menu:                                      "Run the tests?",
		"  1. Allow once\r› 2. Deny":              "Shows a choice in its terminal",
		"Overwrite a.txt? [y/N] y\r\n":            "",
		"It now asks [y/N] before it deletes.":    "",
		"Shall I go on?\r\n> ":                    "",
		"Is it safe?\r\n1. Yes\r\n2. No\r\n> ":    "",
		"> 1. Add a test\r\n  2. No more than it": "",
		menu + strings.Repeat("Working\r\n", 12):  "",
	} {
		assert.Equal(t, want, recent(nil).with([]byte(output)).question(), output)
	}
}

func TestAShellOrAConsoleRunsMessages(t *testing.T) {
	for program, want := range map[string]bool{
		"": true, "bash": true, "/bin/bash --norc -i": true, "cd web && exec zsh": true, "my-agent; $SHELL": true, "A=b python3.13": true,
		"docker exec -it db sh": true, "ssh box": true,
		"my-agent": false, "my-agent --shell bash": false, "bash agent.sh": false, "python3 -m agent": false, "env A=b my-agent": false,
	} {
		assert.Equal(t, want, RunsMessages(nil, program), program)
	}
	assert.True(t, RunsMessages([]string{"sh", "-c", "{prompt}"}, ""))
	assert.False(t, RunsMessages([]string{"bash", "agent.sh", "{prompt}"}, "bash"))
}
