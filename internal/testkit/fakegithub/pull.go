package fakegithub

import (
	"fmt"
	"slices"
	"strings"
)

// Pull is a pull request.
type Pull struct {
	*Issue

	headRepo   *Repo
	head, base string
	// baseCommit is where the base was when the head last moved. GitHub does not keep it fresh either.
	headCommit, baseCommit string
	draft                  bool
	mergeCommit, mergedBy  string
	trial                  trial
	reviews                []review
	threads                []*Thread
}

// PullView is a pull request as it stands.
type PullView struct {
	Title, Body, Author                           string
	Base, Head, HeadRepo, HeadCommit, MergeCommit string
	// State is open, merged or closed.
	State    string
	Draft    bool
	Comments []Comment
	Threads  []ThreadView
}

// OpenPull adds one as a user. Its head is BRANCH, or OWNER:BRANCH in a fork.
func (r *Repo) OpenPull(user, head, base, title, body string) *Pull {
	r.s.t.Helper()
	defer r.s.change()()
	p, problem := r.openPull(user, head, base, title, body)
	if p == nil {
		r.s.t.Fatalf("fakegithub: no pull request from %s to %s: %v", head, base, problem)
	}
	return p
}

func (r *Repo) openPull(user, head, base, title, body string) (p *Pull, problem object) {
	from := r
	if owner, branch, named := strings.Cut(head, ":"); named {
		from, head = r.forkOf(owner), branch
	}
	switch {
	case from == nil || from.Tip(head) == "":
		return nil, object{"field": "head", "code": "invalid"}
	case r.Tip(base) == "":
		return nil, object{"field": "base", "code": "invalid"}
	case strings.TrimSpace(title) == "":
		return nil, object{"field": "title", "code": "missing_field"}
	case from == r && !r.writableBy(user):
		return nil, object{"code": "custom", "message": "must be a collaborator"}
	case slices.ContainsFunc(r.pulls, func(p *Pull) bool { return p.open() && p.headRepo == from && p.head == head && p.base == base }):
		return nil, object{"code": "custom", "message": fmt.Sprintf("A pull request already exists for %s:%s.", from.owner(), head)}
	}
	if _, err := r.try(user, "", "merge-base", "--is-ancestor", from.Tip(head), r.Tip(base)); err == nil {
		return nil, object{"code": "custom", "message": fmt.Sprintf("No commits between %s and %s", base, head)}
	}
	p = &Pull{Issue: r.openIssue("pull", user, title, body), headRepo: from, head: head, base: base}
	p.pull, r.pulls = p, append(r.pulls, p)
	p.follow()
	return p, nil
}

// follow takes in a push to its branch, and closes it if either branch has been deleted.
func (p *Pull) follow() {
	if !p.open() {
		return
	}
	head, base := p.headRepo.Tip(p.head), p.repo.Tip(p.base)
	switch {
	case head == "" || base == "":
		p.close()
	case head != p.headCommit:
		p.headCommit, p.baseCommit = head, base
		if p.headRepo != p.repo {
			p.repo.run(Owner, "", "fetch", "--quiet", "--no-tags", p.headRepo.Dir, head)
		}
		p.repo.run(Owner, "", "update-ref", fmt.Sprintf("refs/pull/%d/head", p.Number), head)
		for _, thread := range p.threads {
			thread.follow()
		}
		p.touch()
	}
}

// Pulls returns all its pull requests, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.look()()
	return slices.Clone(r.pulls)
}

// Pull returns the pull request of a number, or nil.
func (r *Repo) Pull(number int) *Pull {
	defer r.s.look()()
	return r.pull(number)
}

func (r *Repo) pull(number int) *Pull {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1].pull
}

// AwaitPull returns the pull request of a number once there is one.
func (r *Repo) AwaitPull(number int) *Pull {
	r.s.t.Helper()
	r.s.Await(fmt.Sprint("pull request ", number), func() bool { return r.Pull(number) != nil })
	return r.Pull(number)
}

// View returns how it stands now.
func (p *Pull) View() PullView {
	defer p.repo.s.look()()
	view := PullView{
		Title: p.title, Body: p.body, Author: p.author, Base: p.base, Head: p.head, HeadRepo: p.headRepo.Name, HeadCommit: p.headCommit,
		MergeCommit: p.mergeCommit, State: p.state(), Draft: p.draft, Comments: plain(p.comments),
	}
	if p.mergeCommit != "" {
		view.State = "merged"
	}
	for _, t := range p.threads {
		view.Threads = append(view.Threads, ThreadView{Path: t.path, Line: t.originalLine, Resolved: t.resolved, Comments: plain(t.comments)})
	}
	return view
}

func plain(comments []comment) (plain []Comment) {
	for _, c := range comments {
		plain = append(plain, c.Comment)
	}
	return plain
}

// Await returns the first view of which a condition holds.
func (p *Pull) Await(what string, holds func(PullView) bool) (view PullView) {
	p.repo.s.t.Helper()
	p.repo.s.Await(what, func() bool {
		view = p.View()
		return holds(view)
	})
	return view
}

// AwaitPush returns its head commit once that is another than this.
func (p *Pull) AwaitPush(old string) string {
	p.repo.s.t.Helper()
	return p.Await("a push", func(view PullView) bool { return view.HeadCommit != old }).HeadCommit
}

func (p *Pull) editableBy(user string) bool { return user == p.author || p.repo.writableBy(user) }
