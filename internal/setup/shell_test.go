package setup

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnWindowsTheSyntaxChoosesTheShell(t *testing.T) {
	for command, shell := range map[string]string{
		`copy %ROOT_WORKTREE_PATH%\a a`:                "cmd",
		`if not exist dist mkdir dist`:                 "cmd",
		`cd ui && npm ci`:                              "cmd",
		`Copy-Item "$env:ROOT_WORKTREE_PATH\a" a`:      "powershell",
		`if (Test-Path a) { Remove-Item a }`:           "powershell",
		`npm ci`:                                       "powershell",
		scriptCommand("windows", `C:\a&&b\up.ps1`, ""): "powershell",
	} {
		assert.Equal(t, shell, newDriver("windows", "dir", []string{command}, nil).args[0], command)
	}
}

func TestTheEndOfTheOutputKeepsItsOffsets(t *testing.T) {
	var o output
	_, _ = o.Write([]byte("a\xffé\xe6\x97"))
	text, offset := o.end()
	assert.Equal(t, "a?é", text, "half a character waits for its rest")
	assert.Equal(t, 4, offset)

	_, _ = o.Write([]byte("\xa5" + strings.Repeat("x", maxTailBytes-3)))
	text, offset = o.end()
	assert.Equal(t, "日"+strings.Repeat("x", maxTailBytes-3), text)
	assert.Equal(t, 4+maxTailBytes, offset)
}
