package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/lexical"
)

// Thread is the comments on one line of a pull request.
type Thread struct {
	// ID is that of its first comment.
	ID string

	pull                   *Pull
	path, hunk             string
	originalCommit, commit string
	originalLine, line     int // negative on the old side; line is 0 once it is outdated
	resolved               bool
	comments               []comment
	reviews                map[int64]int64 // of each comment
}

// ThreadView is a thread as it stands, with the line that it began on.
type ThreadView struct {
	Path     string
	Line     int
	Resolved bool
	Comments []Comment
}

// Thread starts one on a line of the head commit. Line 0 is the whole file, and a negative one is on the old side.
func (p *Pull) Thread(user, path string, line int, body string) *Thread {
	p.repo.s.t.Helper()
	defer p.repo.s.change()()
	t := &Thread{pull: p, path: path, originalCommit: p.headCommit, commit: p.headCommit, originalLine: line, line: line, reviews: map[int64]int64{}}
	if line != 0 {
		t.hunk = t.cutHunk()
	}
	t.ID = fmt.Sprint(t.add(user, body).id)
	p.threads = append(p.threads, t)
	return t
}

// cutHunk returns the last few lines of the diff up to the thread's.
func (t *Thread) cutHunk() string {
	p := t.pull
	p.repo.s.t.Helper()
	diff := p.repo.run(Owner, "", "diff", "--unified=100000", p.baseCommit+"..."+p.headCommit, "--", t.path)
	_, body, changed := strings.Cut(diff, "\n@@")
	lines := strings.Split(body, "\n")[1:]
	if !changed {
		for line := range strings.Lines(p.repo.File(p.headCommit, t.path)) {
			lines = append(lines, " "+strings.TrimSuffix(line, "\n"))
		}
	}
	count := func(lines []string, without string) int {
		return len(slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return strings.HasPrefix(l, without) || strings.HasPrefix(l, `\`) }))
	}
	for end := 1; end <= len(lines); end++ {
		if count(lines[:end], "-") == t.line || count(lines[:end], "+") == -t.line {
			before, shown := lines[:max(end-4, 0)], lines[max(end-4, 0):end]
			return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s",
				count(before, "+")+1, count(shown, "+"), count(before, "-")+1, count(shown, "-"), strings.Join(shown, "\n"))
		}
	}
	p.repo.s.t.Errorf("fakegithub: %s has no line %d in pull request %d", t.path, t.line, p.Number)
	return ""
}

// follow moves it to where its line is in the new head commit, or outdates it.
func (t *Thread) follow() {
	p := t.pull
	if t.originalLine > 0 {
		lines := func(commit string) []string { return strings.Split(p.repo.File(commit, t.path), "\n") }
		t.line = slices.Index(lexical.PairLines(lines(t.originalCommit), lines(p.headCommit)), t.originalLine-1) + 1
	}
	if !t.outdated() {
		t.commit = p.headCommit
	}
}

func (t *Thread) outdated() bool { return t.line == 0 && t.originalLine != 0 }

// add also makes the review with no text that GitHub puts each such comment in.
func (t *Thread) add(user, body string) comment {
	added := t.pull.newComment(user, body)
	t.comments, t.reviews[added.id] = append(t.comments, added), t.pull.review(user, Remark, "")
	return added
}

// Reply adds a comment as a user.
func (t *Thread) Reply(user, body string) {
	defer t.pull.repo.s.change()()
	t.add(user, body)
}

// Resolve marks it resolved, and its pull request changed.
func (t *Thread) Resolve() {
	defer t.pull.repo.s.change()()
	t.resolved = true
	t.pull.touch()
}

// ResolveQuietly leaves no trace in the REST API, where GitHub promises none.
func (t *Thread) ResolveQuietly() {
	defer t.pull.repo.s.change()()
	t.resolved = true
}

type lineComment struct {
	comment
	thread *Thread
}

func (p *Pull) lineComments() (all []lineComment) {
	for _, t := range p.threads {
		for _, c := range t.comments {
			all = append(all, lineComment{c, t})
		}
	}
	slices.SortFunc(all, func(a, b lineComment) int { return cmp.Compare(a.id, b.id) })
	return all
}

func (c lineComment) json() object {
	t, p := c.thread, c.thread.pull
	written := object{
		"id": c.id, "node_id": fmt.Sprint("PRRC_", c.id), "pull_request_review_id": t.reviews[c.id], "body": c.Body,
		"user": p.repo.s.userJSON(c.Author), "author_association": p.repo.association(c.Author), "created_at": stamp(c.at), "updated_at": stamp(c.at),
		"path": t.path, "diff_hunk": t.hunk, "commit_id": t.commit, "original_commit_id": t.originalCommit,
		"subject_type": "line", "side": "RIGHT", "original_line": max(t.originalLine, -t.originalLine),
		"url": fmt.Sprint(p.repo.apiURL(), "/pulls/comments/", c.id), "html_url": fmt.Sprint(p.URL, "#discussion_r", c.id),
		"pull_request_url": p.apiURL(), "_links": hrefs(p.URL, "self html pull_request"),
	}
	switch {
	case t.originalLine == 0:
		with(written, object{"subject_type": "file", "line": 1, "original_line": 1})
	case t.line < 0:
		with(written, object{"side": "LEFT", "line": -t.line})
	case t.line > 0:
		written["line"] = t.line
	}
	if first := t.comments[0].id; c.id != first {
		written["in_reply_to_id"] = first
	}
	return written
}

func listLineComments(c *call, p *Pull) reply {
	return ok(each(page(c, p.lineComments()), lineComment.json))
}

func createReply(c *call, p *Pull) reply {
	for _, t := range p.threads {
		if t.ID == c.r.PathValue("comment_id") {
			return reply{http.StatusCreated, lineComment{t.add(c.user, c.text("body")), t}.json()}
		}
	}
	return notFound()
}
