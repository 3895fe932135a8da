package repoconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
)

const maxChecks = 20

// ChecksFile is what a project's file says of its checks.
type ChecksFile struct {
	Source   string // the file's full path; empty if there is none
	Checks   []api.CheckCommand
	Warnings []string // about entries that were left out
}

// ChecksDigest identifies some checks. Layout, comments and the file's place do not count.
func ChecksDigest(checks []api.CheckCommand) string { return digest([]any{api.PurposeChecks, checks}) }

// FindChecks reads the checks of the project in dir, in the order of its file. A broken file, or one
// whose only checks are faulty, is an error that gives its line.
func FindChecks(dir string) (found ChecksFile, err error) {
	path, doc, err := firstOf([]string{dir}, spinneyFile, readDocument)
	if found.Source = path; path == "" {
		return found, nil
	}
	var file map[string]any
	if err == nil {
		err = doc.Decode(&file)
	}
	entries, isObject := file["checks"].(map[string]any)
	if err == nil && !isObject && file["checks"] != nil {
		err = doc.ErrorAt([]string{"checks"}, `"checks" needs names and commands, such as {"test": "go test ./..."}`)
	}
	if err != nil {
		return found, broken(path, err)
	}
	var firstProblem error
	for _, name := range namesIn(doc, "checks") {
		check, problem := readCheck(name, entries[name])
		if problem == "" && doesNothing(check.Command) {
			continue
		} else if problem == "" {
			problem = checkProblem(check, found.Checks)
		}
		if problem == "" {
			found.Checks = append(found.Checks, check)
		} else if len(found.Warnings) < maxWarnings {
			placed := doc.ErrorAt([]string{"checks", name}, problem)
			firstProblem = cmp.Or(firstProblem, placed)
			found.Warnings = append(found.Warnings, fmt.Sprintf("%s: %v. That check was left out.", path, placed))
		}
	}
	if len(found.Checks) == 0 && firstProblem != nil { // or work would be merged as if the project had no checks
		return ChecksFile{Source: path}, broken(path, firstProblem)
	}
	return found, nil
}

func readCheck(name string, value any) (check api.CheckCommand, problem string) {
	if long, isObject := value.(map[string]any); isObject {
		minutes, isNumber := long["timeoutMinutes"].(float64)
		if long["timeoutMinutes"] != nil && (!isNumber || minutes <= 0) {
			return check, badTimeout
		}
		if check.TimeoutMinutes, value = minutes, long["command"]; value == nil {
			return check, `a check needs a "command"`
		}
	}
	command, isText := value.(string)
	if !isText && value != nil {
		return check, "a check must be one command in double quotes; join several with &&"
	}
	check.Name, check.Command = strings.TrimSpace(name), strings.TrimSpace(command)
	return check, ""
}

const badTimeout = "timeoutMinutes must be a number above 0"

func checkProblem(check api.CheckCommand, earlier []api.CheckCommand) string {
	switch {
	case check.Name == "" || len(check.Name) > maxNameBytes || strings.ContainsFunc(check.Name, unicode.IsControl) || strings.ContainsFunc(check.Name, hidesText):
		return fmt.Sprintf("a check needs a name of one line, within %d bytes", maxNameBytes)
	case doesNothing(check.Command):
		return fmt.Sprintf("the check %q needs a command", check.Name)
	case strings.ContainsFunc(check.Command, hidesText):
		return "the command has a control character, so it could not be shown as it would run"
	case len(check.Command) > maxCommandBytes:
		return "the command is longer than the limit of 16 KiB; move it to a file"
	case check.TimeoutMinutes < 0:
		return badTimeout
	case slices.ContainsFunc(earlier, func(other api.CheckCommand) bool { return other.Name == check.Name }):
		return fmt.Sprintf("two checks are named %q", check.Name)
	case len(earlier) == maxChecks:
		return fmt.Sprintf("there are more checks than the limit of %d", maxChecks)
	}
	return ""
}

// TidyChecks holds checks that the user typed to the rules for a file's.
func TidyChecks(typed []api.CheckCommand) (checks []api.CheckCommand, err error) {
	for _, check := range typed {
		check.Name, check.Command = strings.TrimSpace(check.Name), strings.TrimSpace(check.Command)
		if problem := checkProblem(check, checks); problem != "" {
			return nil, api.Errorf(api.CodeInvalid, "The checks were not saved: %s.", problem)
		}
		checks = append(checks, check)
	}
	return checks, nil
}
