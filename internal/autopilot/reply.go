package autopilot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	maxAnswerBytes = 8 << 10
	itemPage       = 200
	// replyPatience is how long a reply that is on its way holds up a stop or a move. Cut short, it could arrive after the next look for it.
	replyPatience = 30 * time.Second
)

var (
	// mark ends each comment that Spinney posts. One that is quoted does not start its line, so it does not count.
	mark        = lexical.Lazy(`(?:^|\n)<!-- spinney [^\n]*-->\s*$`)
	answerStart = lexical.Lazy("(?im)^[ \t>#*_`-]*Reply to comment (\\d{1,3})[*_`]*:[*_`]*(?:\\s|$)")
)

func isSpinneys(body string) bool { return mark().MatchString(body) }

func withoutMark(body string) string { return mark().ReplaceAllString(body, "") }

// answersIn adds what one of the agent's messages says to each comment, by its number. A later answer replaces an earlier.
func answersIn(message string, answers map[int]string) {
	found := answerStart().FindAllStringSubmatchIndex(message, -1)
	for i, at := range found {
		end := len(message)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		number, _ := strconv.Atoi(message[at[2]:at[3]]) // digits
		if answer := strings.TrimSpace(message[at[1]:end]); answer != "" {
			answers[number] = api.Clip(answer, maxAnswerBytes)
		}
	}
}

// readAnswers takes only what the agent wrote as a reply, since the rest of its conversation is the user's alone.
func readAnswers(tx *store.Tx, agentID string, r *round) (map[int]string, error) {
	answers := map[int]string{}
	count, err := tx.ItemCount(agentID)
	for first := max(r.Items, 0) + 1; first <= count && err == nil && len(r.Replies) > 0; first += itemPage {
		var items []api.Item
		items, err = tx.Items(agentID, first, first+itemPage-1)
		for _, item := range items {
			if item.Kind == api.ItemMessage {
				answersIn(item.Text, answers)
			}
		}
	}
	return answers, err
}

func (r reply) mark() string {
	sum := sha256.Sum256([]byte(r.Key))
	return fmt.Sprintf("<!-- spinney autopilot %x -->", sum[:8])
}

// text quotes the answer, so that no line of it can be a command to a bot. It is empty if the reply is there already, or what it answers is gone.
func (r reply) text(to root) string {
	beside, about := to.pr.Comments, ""
	if r.Thread != "" {
		i := slices.IndexFunc(to.pr.Threads, func(t api.Thread) bool { return t.ID == r.Thread })
		if i < 0 {
			return ""
		}
		beside = to.pr.Threads[i].Comments
	} else {
		asked := slices.Clone(to.pr.Comments)
		for _, review := range to.pr.Reviews {
			asked = append(asked, review.ForgeComment)
		}
		i := slices.IndexFunc(asked, func(c api.ForgeComment) bool { return c.ID == r.Comment })
		if i < 0 {
			return ""
		}
		if about = api.OneLine(asked[i].Author, maxNameRunes) + "'s comment"; asked[i].URL != "" {
			about = fmt.Sprintf("[%s](%s)", about, asked[i].URL)
		}
		about = ", in answer to " + about
	}
	if posted(to.pr, beside, r.mark()) {
		return ""
	}
	outcome := "Nothing new was pushed."
	if to.head != r.Head {
		outcome = fmt.Sprintf("Pushed %.12s.", to.head)
	}
	answer := "The agent was given this, and wrote no answer to it.\n"
	if !isBlank(r.Answer) {
		answer = lexical.Quoted(lexical.PlainText([]byte(api.Clip(r.Answer, maxAnswerBytes))))
	}
	return fmt.Sprintf("**Autopilot**%s. %s\n\n%s\n%s", about, outcome, answer, r.mark())
}

// posted looks in the other threads too, since a forge may file a reply to an outdated one apart from it.
func posted(pr api.PullRequest, beside []api.ForgeComment, mark string) bool {
	has := func(c api.ForgeComment) bool { return strings.Contains(c.Body, mark) }
	return slices.ContainsFunc(beside, has) || slices.ContainsFunc(pr.Threads, func(t api.Thread) bool { return slices.ContainsFunc(t.Comments, has) })
}

// reply posts all that is owed. The reading says which were posted just before a crash.
func (f *flight) reply(ctx context.Context) error {
	open := f.open()
	for len(f.rec.Replies) > 0 && ctx.Err() == nil {
		owed := f.rec.Replies[0]
		if i := slices.IndexFunc(open, func(r root) bool { return keyOf(r.pr) == owed.Pull }); i >= 0 {
			if err := f.post(ctx, open[i], owed); err != nil && !api.HasCode(err, api.CodeNotFound) {
				return err
			}
		}
		f.rec.Replies = f.rec.Replies[1:]
		if err := f.save(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *flight) post(ctx context.Context, to root, owed reply) error {
	text := owed.text(to)
	if text == "" {
		return nil
	}
	forge, pull, err := f.opts.Pulls.Pull(ctx, f.agent, to.path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyPatience)
	defer cancel()
	if err = forge.Reply(ctx, pull, owed.Thread, text); err == nil {
		f.reached("replied")
	} else if ctx.Err() != nil {
		return api.Errorf(api.CodeForgeUnreachable, "The forge took too long over a reply.")
	}
	return err
}
