package setup

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A driver runs all the steps in one shell, so that variables and activated environments carry on. Before each
// it writes the step's number to a file. Files in the wild disagree on whether a "cd" lasts, so it does only
// for a step that is nothing else; after any other, the shell goes back to where that step began.
type driver struct {
	args  []string
	files map[string]string // by name, in the driver's folder
}

const progressFile = "step"

var (
	onlyChangesFolder = regexp.MustCompile(`(?i)^\s*(cd|pushd|popd|set-location)([ \t]+("[^"]*"|'[^']*'|[^;&|\n])*)?(\|\|\s*exit( +\d+)?)?;?\s*(#.*)?$`)
	looksLikeCmd      = regexp.MustCompile(`(?im)%\w+%|^\s*(if (not )?exist|xcopy|mklink|set \w+=)|&&`)
	looksLikePwsh     = regexp.MustCompile(`\$env:|(^|[\s(])[A-Z][a-z]+-[A-Z]\w+|\.ps1\b`)
)

// newDriver takes what each step runs, and what it is shown as.
func newDriver(goos, dir string, commands, shown []string) driver {
	switch {
	case goos != "windows":
		return bashDriver(dir, commands, shown)
	case isForCmd(strings.Join(commands, "\n")):
		return cmdDriver(dir, commands)
	default:
		return powerShellDriver(dir, commands)
	}
}

func isForCmd(commands string) bool {
	return looksLikeCmd.MatchString(commands) && !looksLikePwsh.MatchString(commands)
}

// lineArgs runs one command, which needs no driver.
func lineArgs(goos, command string) []string {
	switch {
	case goos != "windows":
		return []string{unixShell(), "-c", command}
	case isForCmd(command):
		return []string{"cmd", "/d", "/c", command}
	default:
		return []string{"powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-Command", command}
	}
}

func bashDriver(dir string, commands, shown []string) driver {
	script := "exec </dev/null 2>&1\n"
	for i, command := range commands {
		script += fmt.Sprintf("echo %d >|%s\nprintf '$ %%s\\n' %s\nspinney_from=$PWD\neval %s\n", i+1, quote(filepath.Join(dir, progressFile)), quote(shown[i]), quote(command))
		script += "spinney_status=$?; [ $spinney_status = 0 ] || exit $spinney_status\n"
		if !onlyChangesFolder.MatchString(command) {
			script += "cd \"$spinney_from\" || exit\n"
		}
	}
	return driver{[]string{unixShell(), filepath.Join(dir, "setup")}, map[string]string{"setup": script}}
}

// cmdDriver gives each step a file, since a batch file that runs another, such as npm, never comes back.
func cmdDriver(dir string, commands []string) driver {
	files, script := map[string]string{}, "@echo off\r\nchcp 65001 >nul\r\n"
	for i, command := range commands {
		name := fmt.Sprintf("%d.cmd", i+1)
		files[name] = command + "\r\n"
		script += fmt.Sprintf(">\"%%~dp0%s\" echo %d\r\nset \"spinney_from=%%CD%%\"\r\ncall \"%%~dp0%s\"\r\nif %%errorlevel%% neq 0 exit /b %%errorlevel%%\r\n", progressFile, i+1, name)
		if !onlyChangesFolder.MatchString(command) {
			script += "cd /d \"%spinney_from%\"\r\n"
		}
	}
	files["setup.cmd"] = script
	return driver{[]string{"cmd", "/d", "/c", filepath.Join(dir, "setup.cmd")}, files}
}

func powerShellDriver(dir string, commands []string) driver {
	const bom = "\ufeff" // without it, Windows PowerShell reads a file in the system's code page
	files, script := map[string]string{}, bom+"$ErrorActionPreference = 'Stop'\n"
	for i, command := range commands {
		name := fmt.Sprintf("%d.ps1", i+1)
		files[name] = bom + command + "\n"
		script += fmt.Sprintf("Set-Content -LiteralPath \"$PSScriptRoot\\%s\" %d\n$spinneyFrom = $PWD.Path\n$global:LASTEXITCODE = 0\n. \"$PSScriptRoot\\%s\"\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\n", progressFile, i+1, name)
		if !onlyChangesFolder.MatchString(command) {
			script += "Set-Location -LiteralPath $spinneyFrom\n"
		}
	}
	files["setup.ps1"] = script
	return driver{[]string{"powershell", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", filepath.Join(dir, "setup.ps1")}, files}
}

// scriptCommand runs a script through an interpreter, as many have no execute bit.
func scriptCommand(goos, path, text string) string {
	if goos == "windows" {
		if path = "'" + strings.ReplaceAll(path, "'", "''") + "'"; strings.HasSuffix(path, ".sh'") {
			return "bash " + path
		}
		return "& " + path
	}
	words := []string{unixShell()}
	if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "#!") && len(strings.Fields(line[2:])) > 0 {
		words = strings.Fields(line[2:])
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ") + " " + quote(path)
}

// unixShell prefers bash, since real setups use "source" and its other extensions.
func unixShell() string {
	if _, err := exec.LookPath("bash"); err == nil {
		return "bash"
	}
	return "sh"
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
