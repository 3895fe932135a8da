package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (r *Repo) minimalJSON() object {
	return with(links(r.apiURL(), `archive assignees blobs branches collaborators comments commits compare contents contributors
		deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages
		merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`), object{
		"id": r.id, "node_id": fmt.Sprint("R_", r.id), "name": r.shortName(), "full_name": r.Name, "owner": r.s.userJSON(r.owner()),
		"private": r.settings.Private, "fork": r.parent != nil, "description": nil, "url": r.apiURL(), "html_url": r.webURL(),
	})
}

func (r *Repo) json() object {
	return with(r.minimalJSON(), all(0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count"),
		all(false, "has_downloads has_projects has_wiki has_pages has_discussions archived disabled"),
		all(nil, "homepage language mirror_url license"), all(founded, "pushed_at created_at updated_at"), object{
			"default_branch": r.defaultBranch, "has_issues": true, "clone_url": r.URL, "svn_url": r.webURL(),
			"ssh_url": "git@127.0.0.1:" + r.Name + ".git", "git_url": "git://127.0.0.1/" + r.Name + ".git",
		})
}

// fullJSON shows the ways of merging only to those who may merge, as GitHub does.
func (r *Repo) fullJSON(user string) object {
	full := with(r.json(), all(0, "network_count subscribers_count"))
	if r.parent != nil {
		full["parent"] = r.parent.json()
	}
	if user != "" {
		full["permissions"] = object{"admin": r.roles[user] == "admin", "push": r.writableBy(user), "pull": true}
	}
	if r.writableBy(user) {
		with(full, object{"allow_merge_commit": r.allows("merge"), "allow_squash_merge": r.allows("squash"), "allow_rebase_merge": r.allows("rebase")})
	}
	return full
}

func getRepo(c *call) reply { return ok(c.repo.fullJSON(c.user)) }

func createFork(c *call) reply {
	fresh := c.repo.forkOf(c.user) == nil
	fork := c.repo.fork(c.user)
	fork.copying = fresh
	return reply{http.StatusAccepted, fork.fullJSON(c.user)}
}

func getPermission(c *call) reply {
	user := c.r.PathValue("username")
	switch {
	case c.user == "":
		return failure(http.StatusUnauthorized, "Requires authentication")
	case !c.repo.writableBy(c.user):
		return failure(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case !slices.Contains(users, user):
		return failure(http.StatusNotFound, user+" is not a user")
	}
	role := c.repo.roles[user]
	if !c.repo.settings.Private {
		role = cmp.Or(role, "read")
	}
	return ok(object{"permission": cmp.Or(role, "none"), "role_name": role, "user": with(c.s.userJSON(user), object{"role_name": role})})
}

func getRef(c *call) reply {
	if c.repo.copying {
		c.repo.copying = false
		return failure(http.StatusConflict, "Git Repository is empty.")
	}
	ref := c.r.PathValue("ref")
	branch, isBranch := strings.CutPrefix(ref, "heads/")
	tip := c.repo.Tip(branch)
	if !isBranch || tip == "" {
		return notFound()
	}
	return ok(object{
		"ref": "refs/" + ref, "node_id": "REF_" + ref, "url": c.repo.apiURL() + "/git/refs/" + ref,
		"object": object{"type": "commit", "sha": tip, "url": c.repo.apiURL() + "/git/commits/" + tip},
	})
}
