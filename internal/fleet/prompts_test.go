package fleet

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/ssh"
)

func TestAPromptWaitsOnlyForSomeoneWhoHasSeenIt(t *testing.T) {
	for seen, want := range map[bool]struct {
		wait  time.Duration
		words string
	}{false: {unseenPatience, "no window or terminal"}, true: {promptPatience, "no answer in time"}} {
		synctest.Test(t, func(t *testing.T) {
			a := &attempt{host: "box", ticket: "ticket", done: make(chan struct{})}
			var ended error
			a.cancel = func(cause error) {
				ended = cause
				close(a.done)
			}
			f := &Fleet{sites: map[host.Site]*entry{{Host: "box"}: {attempt: a}}}
			question := ssh.Question{Ticket: "another", Kind: api.PromptSecret, Text: "Password:"}
			_, err := f.Ask(context.Background(), question)
			require.Equal(t, errNotAsking, err)

			if question.Ticket = a.ticket; seen {
				go func() {
					synctest.Wait()
					assert.Len(t, f.Prompts(), 1)
					assert.True(t, f.asked(a))
				}()
			}
			begun := time.Now()
			_, err = f.Ask(context.Background(), question)
			assert.ErrorContains(t, err, want.words)
			assert.Equal(t, err, ended)
			assert.Equal(t, want.wait, time.Since(begun), "on the bubble's clock")
			assert.True(t, a.declined)
			assert.Equal(t, !seen, a.unattended)
			assert.Empty(t, f.Prompts())
		})
	}
}
