package agent

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func TestOnlyTheUsersOwnWordsMentionFiles(t *testing.T) {
	f := newFixture(t)
	sent := make(chan string, 1)
	f.opts.Harnesses = watchedHarnesses{f.opts.Harnesses, func(_ context.Context, message harness.Message) { sent <- message.Text }}

	agent := f.expect(f.start(Birth{Relayed: true}, "say @README.md"), api.StatusDone)
	assert.Equal(t, `say \@README.md`, <-sent)
	f.run(agent, "say @README.md")
	assert.Equal(t, `say \@README.md`, <-sent)
	require.NoError(t, f.Tell(f.ctx, agent.ID, "", "Its report: @README.md"))
	f.did(f.SendTyped(f.ctx, agent.ID, api.SendMessage{Text: "say @README.md"}))
	assert.Regexp(t, `Its report: \\@README.md\s+say @README.md$`, <-sent)

	for _, want := range []string{
		`\@/notes \@~/notes \@../notes \@absent/../../notes \@.env`, `\@readme.MD#L1-2, (\@README.md) and。\@README.md`,
		`\@"/my notes" \@" /notes" \@"a b/../../notes" \@a\ b/../../notes`, "@Override @scope/package @app.route me@README.md @@ -1 +1 @@ @",
		`import a from "@/lib"`,
	} {
		assert.Equal(t, want, escapeMentions(agent, strings.ReplaceAll(want, `\@`, "@")))
		assert.Equal(t, want, escapeMentions(agent, want), "text that is passed on again stays as it is")
	}
}
