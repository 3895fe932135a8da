package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// mergeStyle is one of the server's ways to merge, and which of Spinney's it is.
type mergeStyle struct {
	style  sdk.MergeStyle
	method api.LandMethod
}

// stylesOf returns those that a repository allows, with its default first.
func stylesOf(repo *sdk.Repository) (styles []mergeStyle) {
	for _, each := range []struct {
		mergeStyle
		allowed bool
	}{
		{mergeStyle{sdk.MergeStyleMerge, api.LandMerge}, repo.AllowMerge},
		{mergeStyle{sdk.MergeStyleSquash, api.LandSquash}, repo.AllowSquash},
		{mergeStyle{sdk.MergeStyleRebase, api.LandRebase}, repo.AllowRebase},
		{mergeStyle{sdk.MergeStyleRebaseMerge, api.LandRebase}, repo.AllowRebaseMerge},
		{mergeStyle{sdk.MergeStyleFastForwardOnly, api.LandRebase}, repo.AllowFastForwardOnlyMerge},
	} {
		if each.allowed && each.style == repo.DefaultMergeStyle {
			styles = slices.Insert(styles, 0, each.mergeStyle)
		} else if each.allowed {
			styles = append(styles, each.mergeStyle)
		}
	}
	return styles
}

func (s *server) Repository(ctx context.Context, repo string) (forge.Repository, error) {
	if !forge.IsRepositoryName(repo) {
		return forge.Repository{}, api.Errorf(api.CodeInvalid, "Name a repository as OWNER/NAME.")
	}
	found, _, err := s.api(ctx).GetRepo(split(repo))
	if err != nil {
		return forge.Repository{}, s.explain(ctx, err, "show "+repo)
	}
	described := forge.Repository{
		Name: found.FullName, DefaultBranch: found.DefaultBranch, HTTPURL: found.CloneURL, SSHURL: found.SSHURL,
		CanPush: found.Permissions != nil && found.Permissions.Push && !found.Archived && !found.Mirror,
	}
	if found.Parent != nil {
		described.Parent = found.Parent.FullName
	}
	for _, each := range stylesOf(found) {
		if !slices.Contains(described.MergeMethods, each.method) {
			described.MergeMethods = append(described.MergeMethods, each.method)
		}
	}
	attachments, _, err := s.api(ctx).GetGlobalAttachmentSettings()
	described.CanAttach = err != nil || attachments.Enabled // an upload would say why not
	return described, nil
}

func (s *server) Fork(ctx context.Context, repo string) (forge.Repository, error) {
	me, err := s.me(ctx)
	if err != nil {
		return forge.Repository{}, err
	}
	client, doing := s.api(ctx), "fork "+repo
	owner, name := split(repo)
	same, _, err := client.GetRepo(me, name)
	if err == nil && same.Parent != nil && strings.EqualFold(same.Parent.FullName, repo) {
		return s.Repository(ctx, same.FullName)
	}
	var options sdk.CreateForkOption
	if err == nil { // the name is another repository's
		options.Name = new(owner + "-" + name)
	}
	made, _, err := client.CreateFork(owner, name, options) // the server answers once it has copied everything
	if err == nil {
		return s.Repository(ctx, made.FullName)
	} else if _, exists := refusedWith(err, http.StatusConflict); !exists {
		return forge.Repository{}, s.explain(ctx, err, doing)
	}
	mine := func(fork *sdk.Repository) bool { return strings.EqualFold(nameOf(fork.Owner), me) }
	forks, unlisted := pages(func(page sdk.ListOptions) ([]*sdk.Repository, *sdk.Response, error) {
		return client.ListForks(owner, name, sdk.ListForksOptions{ListOptions: page})
	}, func(fork *sdk.Repository) int64 { return fork.ID }, func(forks []*sdk.Repository) bool { return slices.ContainsFunc(forks, mine) })
	if at := slices.IndexFunc(forks, mine); at >= 0 {
		return s.Repository(ctx, forks[at].FullName)
	}
	return forge.Repository{}, s.explain(ctx, cmp.Or(unlisted, err), doing)
}

func writes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

func (s *server) CanWrite(ctx context.Context, repo, user string) (bool, error) {
	if user == "" {
		return false, nil
	}
	owner, name := split(repo)
	given, _, err := s.api(ctx).CollaboratorPermission(owner, name, user)
	message, closed := refusedWith(err, http.StatusForbidden)
	switch {
	case notFound(err):
		return false, nil
	case err == nil && given != nil && writes(given.Permission):
		return true, nil
	case err == nil || closed && !wantedScope().MatchString(message):
		can, err := s.seemsToWrite(ctx, repo, user)
		return can, s.explain(ctx, err, "say who may write to "+repo)
	}
	return false, s.explain(ctx, err, "say who may write to "+repo)
}

// seemsToWrite is needed because only an administrator is told others' permissions, and those leave out what a team may do to code alone.
// Whoever can be assigned can write, unless a team that only reads has the repository. Then it takes a team that writes, and doubt means no.
func (s *server) seemsToWrite(ctx context.Context, repo, user string) (bool, error) {
	client := s.api(ctx)
	owner, name := split(repo)
	assignees, _, err := client.GetAssignees(owner, name)
	if err != nil || !slices.ContainsFunc(assignees, func(each *sdk.User) bool { return strings.EqualFold(nameOf(each), user) }) {
		return false, err
	}
	teams, _, err := client.GetRepoTeams(owner, name)
	if _, personal := refusedWith(err, http.StatusMethodNotAllowed); personal {
		return true, nil
	} else if err != nil {
		return false, err
	}
	writing := slices.DeleteFunc(slices.Clone(teams), func(team *sdk.Team) bool {
		return team == nil || !writes(cmp.Or(sdk.AccessMode(team.UnitsMap["repo.code"]), team.Permission))
	})
	if len(writing) == len(teams) {
		return true, nil
	}
	for _, team := range writing {
		_, _, err := client.GetTeamMember(team.ID, user)
		// Only a team's members are told who is in it. Any other failure is no answer, and may pass.
		if message, hidden := refusedWith(err, http.StatusForbidden, http.StatusNotFound); !hidden || wantedScope().MatchString(message) {
			return err == nil, err
		}
	}
	standing, _, err := client.GetOrgPermissions(owner, user)
	if _, hidden := refusedWith(err, http.StatusForbidden, http.StatusNotFound); hidden {
		return false, nil
	}
	return err == nil && standing != nil && standing.IsOwner, err
}
