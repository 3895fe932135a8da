package subagent

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/rooted"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

//go:embed reviewers/*.md
var reviewers embed.FS

const maxNameRunes, maxDescriptionRunes = 64, 1000

var (
	fitName   = lexical.Lazy(`^[\pL\pN][\pL\pN_.-]*$`)
	notInName = lexical.Lazy(`[^\pL\pN]+`)
)

func shipped() (definitions []api.Definition) {
	names, _ := fs.Glob(reviewers, "reviewers/*.md") // these are built in, and tested
	for _, name := range names {
		text, _ := reviewers.ReadFile(name)
		definition, _ := repoconfig.ParseDefinition(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
		definition.Scope = api.DefinitionShipped
		definitions = append(definitions, definition)
	}
	return definitions
}

// checkoutsHere leaves out the checkouts that this machine has no files of.
func checkoutsHere(a api.Agent) (here []api.Checkout) {
	for _, checkout := range a.Checkouts {
		if a.Host == api.HostLocal || checkout.Copy != "" {
			here = append(here, checkout.Here())
		}
	}
	return here
}

func indexOf(definitions []api.Definition, name string) int {
	return slices.IndexFunc(definitions, func(d api.Definition) bool { return strings.EqualFold(d.Name, name) })
}

func (s *Service) definitionsIn(checkouts []api.Checkout) api.DefinitionList {
	home, _ := os.UserHomeDir() // a user without one has no files of their own
	list := repoconfig.LoadDefinitions(checkouts, s.opts.Home, home)
	for _, reviewer := range shipped() {
		if at := indexOf(list.Definitions, reviewer.Name); at >= 0 {
			list.Definitions[at].Replaces = true
		} else {
			list.Definitions = append(list.Definitions, reviewer)
		}
	}
	slices.SortFunc(list.Definitions, func(a, b api.Definition) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return list
}

// Definitions lists those in force for an agent, or else for a workspace, or else for every workspace. It only reads files, so it needs no trust.
func (s *Service) Definitions(ctx context.Context, agentID, workspaceID string) (api.DefinitionList, error) {
	checkouts, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) ([]api.Checkout, error) {
		switch {
		case agentID != "":
			found, err := tx.Agent(agentID)
			return checkoutsHere(found), err
		case workspaceID != "":
			found, err := tx.Workspace(workspaceID)
			if found.Host != "" { // its roots are not this machine's folders
				return nil, err
			}
			return workspace.MainCheckouts(found), err
		}
		return nil, nil
	})
	if err != nil {
		return api.DefinitionList{}, err
	}
	return s.definitionsIn(checkouts), nil
}

func (s *Service) findDefinition(parent api.Agent, name string) (api.Definition, error) {
	all := s.definitionsIn(checkoutsHere(parent)).Definitions
	if at := indexOf(all, name); at >= 0 {
		return all[at], nil
	}
	var names []string
	for _, definition := range all {
		names = append(names, definition.Name)
	}
	return api.Definition{}, api.Errorf(api.CodeInvalid, "There is no definition %q. Choose one of: %s.", name, api.OneLine(strings.Join(names, ", "), 1000))
}

// Draft describes a finished subagent as a definition. It saves nothing.
func (s *Service) Draft(ctx context.Context, id string) (draft api.DefinitionSpec, err error) {
	child, err := s.agent(ctx, id)
	switch {
	case err != nil:
		return draft, err
	case child.Subagent == nil:
		return draft, api.Errorf(api.CodeRefused, "%q is not a subagent, and only a subagent can be saved as a definition.", child.Title)
	case child.InTurn():
		return draft, api.Errorf(api.CodeRefused, "%q is still at work. Save it once it has finished.", child.Title)
	}
	task, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (string, error) { return firstPrompt(tx, child.ID) })
	draft = api.DefinitionSpec{
		Name: strings.Trim(notInName().ReplaceAllString(strings.ToLower(api.OneLine(child.Title, 40)), "-"), "-"), Description: child.Title,
		Prompt: task, Harness: child.Harness, Model: child.Model, ReadOnly: child.Permissions == api.PermissionsReadOnly, Shared: child.Subagent.Shared,
	}
	if from, missing := s.findDefinition(child, child.Subagent.Definition); missing == nil {
		draft.Prompt = strings.TrimSuffix(from.Prompt+"\n\n"+task, "\n\n"+defaultTask)
	}
	return draft, err
}

func tidy(spec api.DefinitionSpec) (api.DefinitionSpec, error) {
	spec.Name, spec.Prompt = strings.TrimSpace(spec.Name), strings.TrimSpace(strings.ReplaceAll(spec.Prompt, "\r\n", "\n"))
	switch {
	case !fitName().MatchString(spec.Name) || utf8.RuneCountInString(spec.Name) > maxNameRunes || strings.EqualFold(spec.Name, "readme"):
		return spec, api.Errorf(api.CodeInvalid, "%q cannot name a definition. Use up to %d letters, digits and dashes, such as api-reviewer.", api.OneLine(spec.Name, 80), maxNameRunes)
	case spec.Prompt == "" || strings.ContainsRune(spec.Prompt, 0):
		return spec, api.Errorf(api.CodeInvalid, "The prompt is empty, or is not text. Say what this kind of subagent does.")
	case len(spec.Prompt) > repoconfig.MaxDefinitionBytes:
		return spec, api.Errorf(api.CodeTooLarge, "The prompt is larger than the limit of 64 KiB. Shorten it.")
	case utf8.RuneCountInString(spec.Description) > maxDescriptionRunes:
		return spec, api.Errorf(api.CodeTooLarge, "The description is longer than the limit of %d characters. Shorten it.", maxDescriptionRunes)
	}
	for _, line := range []*string{&spec.Description, &spec.Harness, &spec.Model} {
		*line = api.OneLine(*line, maxDescriptionRunes)
	}
	return spec, nil
}

// Save writes a definition. In a root it only ever adds a file, so nothing of the user's can be lost.
func (s *Service) Save(ctx context.Context, request api.SaveDefinition) (saved api.Definition, err error) {
	if saved.DefinitionSpec, err = tidy(request.DefinitionSpec); err != nil {
		return saved, err
	}
	dir, folder, checkouts := s.opts.Home, repoconfig.SavedDefinitionFolder, []api.Checkout(nil)
	if saved.Scope = api.DefinitionSaved; request.Workspace != "" {
		place, err := workspace.Trusted(ctx, s.opts.Store, request.Workspace)
		if err != nil {
			return saved, err
		}
		if place.Host != "" {
			return saved, api.Errorf(api.CodeRefused, "The workspace is on %s, and Spinney saves definitions only on this machine. Save it for every workspace, or add the file there.", place.Host)
		}
		dir, folder, checkouts, saved.Scope = place.Roots[0], repoconfig.DefinitionFolder, workspace.MainCheckouts(place), api.DefinitionProject
	}
	name, replacing := path.Join(folder, saved.Name+".md"), false
	all := s.definitionsIn(checkouts).Definitions
	if at := indexOf(all, saved.Name); at >= 0 {
		switch old := all[at]; {
		case old.Scope == api.DefinitionProject:
			return saved, api.Errorf(api.CodeRefused, "%s already defines %s. Edit that file, or choose another name.", old.Source, old.Name)
		case !request.Replace:
			return saved, api.Errorf(api.CodeRefused, "There is already a definition named %s. Choose another name, or change that one in the settings or with --replace.", old.Name)
		case old.Scope == saved.Scope:
			name, replacing = old.Source, true
		}
	}
	saved.Replaces = indexOf(shipped(), saved.Name) >= 0
	if saved.Source, err = writeBelow(dir, name, repoconfig.FormatDefinition(saved.DefinitionSpec), replacing); errors.Is(err, rooted.ErrChanged) {
		return saved, api.Errorf(api.CodeRefused, "%s is in the way, and was left as it is. Choose another name.", saved.Source)
	} else if err != nil {
		return saved, api.Errorf(api.CodeRefused, "Cannot write %s in %s: %v.", name, dir, err)
	}
	return saved, nil
}

// writeBelow follows no link out of dir.
func writeBelow(dir, name, text string, replacing bool) (written string, err error) {
	roots, err := rooted.NewRoots(dir)
	if err != nil {
		return "", err
	}
	file, err := roots.Resolve(name)
	if err != nil {
		return "", err
	}
	var before []byte
	if file.InGit() {
		return "", errors.New("it leads into .git")
	} else if replacing {
		if before, err = file.Load(); err != nil {
			return "", err
		}
	}
	return file.Named, file.Replace(before, []byte(text))
}

// Remove deletes a definition from Spinney's home, and returns it. A shipped one that it replaced is in force again.
func (s *Service) Remove(name string) (api.Definition, error) {
	all := s.definitionsIn(nil).Definitions
	at := indexOf(all, name)
	if at < 0 {
		return api.Definition{}, api.Errorf(api.CodeNotFound, "No saved definition is named %q. To remove one from a repository, delete its file.", name)
	}
	if found := all[at]; found.Scope != api.DefinitionSaved {
		return found, api.Errorf(api.CodeRefused, "%s comes from %s, and Spinney removes only those that it saved.", found.Name, cmp.Or(found.Source, "Spinney itself"))
	}
	return all[at], os.Remove(all[at].Source)
}

func (s *Service) describeDefinitions(ctx context.Context, caller api.Agent, _ struct{}) (string, error) {
	lines := []string{"Definitions:"}
	for _, definition := range s.definitionsIn(caller.Checkouts).Definitions {
		line := fmt.Sprintf("- %s: %q", definition.Name, api.OneLine(definition.Description, 300))
		if definition.ReadOnly {
			line += " (read-only)"
		}
		lines = append(lines, line)
	}
	var ready []string
	for _, harness := range s.opts.Harnesses.List(ctx) {
		if harness.State == api.HarnessReady && !harness.Terminal && !harness.Scripted {
			ready = append(ready, harness.Name)
		}
	}
	lines = append(lines, fmt.Sprintf("Harnesses: %s. Yours is %s.", strings.Join(ready, ", "), caller.Harness))
	if current, _ := s.opts.Settings(); len(current.ModelAliases) > 0 {
		lines = append(lines, "Model aliases: "+strings.Join(slices.Sorted(maps.Keys(current.ModelAliases)), ", ")+".")
	}
	hosts, err := s.opts.Hosts.Allowed(ctx, caller)
	if len(hosts) > 0 {
		lines = append(lines, "Other hosts that the user allows: "+strings.Join(hosts, ", ")+".")
	}
	return strings.Join(lines, "\n"), err
}
