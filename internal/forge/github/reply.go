package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// replyKey names a reply that may or may not have been posted.
type replyKey struct {
	pull   forge.Pull
	thread string
	body   [sha256.Size]byte
}

// Reply counts the comments with its text before it posts. If it cannot learn whether one more was added, it keeps
// that count, so that a retry does not post it again. The same words said twice on purpose are posted twice.
func (c *client) Reply(ctx context.Context, pull forge.Pull, threadID, body string) error {
	t, err := aim(pull)
	if err != nil {
		return err
	}
	if strings.TrimSpace(body) == "" {
		return api.Errorf(api.CodeInvalid, "The reply is empty. Write something first.")
	}
	what := fmt.Sprintf("comment on %s#%d", t.Repo, t.Number)
	count, err := c.countReplies(ctx, t, threadID, body)
	if err != nil {
		return c.explain(err, "%s", what)
	}
	key := replyKey{pull, threadID, sha256.Sum256([]byte(body))}
	before, doubted := c.doubts.Get(key)
	c.doubts.Forget(key)
	if doubted && count > before {
		return nil
	}
	if err = c.post(ctx, t, threadID, body); inDoubt(err) {
		if now, _ := c.countReplies(ctx, t, threadID, body); now > count {
			return nil
		}
		c.doubts.Put(key, count)
	}
	return c.explain(err, "%s", what)
}

func (c *client) countReplies(ctx context.Context, t target, threadID, body string) (count int, err error) {
	var comments []api.ForgeComment
	if threadID == "" {
		comments, err = c.comments(ctx, t.owner, t.name, t.Number)
	} else {
		comments, err = c.threadComments(ctx, t, threadID)
	}
	for _, comment := range comments {
		if strings.TrimSpace(comment.Body) == strings.TrimSpace(body) {
			count++
		}
	}
	return count, err
}

func (c *client) threadComments(ctx context.Context, t target, threadID string) ([]api.ForgeComment, error) {
	threads, err := c.threads(ctx, t)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(threads, func(thread api.Thread) bool { return thread.ID == threadID }); i >= 0 {
		return threads[i].Comments, nil
	}
	return nil, api.Errorf(api.CodeNotFound, "%s#%d has no thread %s. It may have been deleted: comment on the whole instead.", t.Repo, t.Number, strconv.Quote(forge.Quote(threadID)))
}

// post takes a thread that GitHub has just listed.
func (c *client) post(ctx context.Context, t target, threadID, body string) error {
	if threadID == "" {
		_, _, err := c.rest.Issues.CreateComment(ctx, t.owner, t.name, t.Number, gh.IssueCommentRequest{Body: body})
		return err
	}
	// The SDK's own way to reply leaves out fields that GitHub's description requires.
	path := fmt.Sprintf("repos/%s/pulls/%d/comments/%s/replies", t.Repo, t.Number, threadID)
	request, err := c.rest.NewRequest(ctx, http.MethodPost, path, map[string]string{"body": body})
	if err == nil {
		_, err = c.rest.Do(request, nil)
	}
	return err
}
