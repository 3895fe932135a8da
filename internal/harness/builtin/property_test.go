package builtin

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/model"
)

// wander is a model that replies at random, and as badly as real ones do, for a number of requests.
func wander(random *rand.Rand, requests int) step {
	blocks := []model.Block{
		thought("Hm."), thought(""), text("Well."), text(" \n"), use("list"), use("read", "path", "a"), use("read", "path", "shot.png"),
		use("search", "pattern", "("), use("edit", "path", "a", "old_text", "no such text", "new_text", "x"), use("nonsense"),
		use("todo", "items", []api.PlanEntry{{Text: "Go"}}), use("ask_user", "questions", []map[string]string{{"text": "Why?"}}),
		{Kind: model.ToolCall, Name: "write", Arguments: `{"path":`},
	}
	return func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
		if requests--; requests < 0 || request.NoToolCalls {
			return says("Enough.")(ctx, request, piece)
		}
		var reply []model.Block
		for range 1 + random.IntN(4) {
			reply = append(reply, blocks[random.IntN(len(blocks))])
		}
		stop, tokens := model.StopDone, 1000
		switch random.IntN(6) {
		case 0:
			stop = model.StopLength
		case 1:
			tokens = 195_000
		}
		return counted(tokens, stops(stop, append(reply, blocks[4+random.IntN(3)])...))(ctx, request, piece)
	}
}

func newWanderer(t *testing.T) *fixture {
	f := newFixture(t)
	f.provider.fallback = spareModel
	f.Write("a", "content\n")
	f.Write("shot.png", string(picture().Data))
	return f
}

var wanderersPrompt = harness.Message{Text: "The task.", Images: []harness.Image{picture()}}

// The provider checks every request, so each of these tests has only to make another after the mishap.
func requireNextTurnWorks(t *testing.T, f *fixture, restart bool) {
	t.Helper()
	f.sink.Seen, f.sink.Pause, f.provider.otherwise = nil, nil, says("Fine.")
	if restart {
		f.restart()
	}
	require.Equal(t, harness.Outcome{}, f.turn("The next prompt."))
	require.Contains(t, f.heard(), "The next prompt.")
	f.session.Close()
	f.session, f.spec.Resume = nil, ""
}

const seeds = 4

func TestNoFaultAtAnyRequestSpoilsTheHistory(t *testing.T) {
	faults := []step{
		fails(model.FaultAuth), fails(model.FaultRateLimit), fails(model.FaultOverflow), fails(model.FaultImage), fails(model.FaultInvalid),
		cutAfter("Half"), replies(), replies(thought("Only this.")), stops(model.StopRefusal, thought("No."), use("list")),
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newWanderer(t)
			for at, reached := 0, true; reached; at++ {
				for i, fault := range faults {
					// It strikes once, a few times, or until the turn gives up.
					random, count, lasts := rand.New(rand.NewPCG(seed, 0)), 0, []int{1, 3, 1000}[(at+i+int(seed))%3]
					sound := wander(random, 3)
					f.provider.otherwise = func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
						if count++; count > at && count <= at+lasts {
							return fault(ctx, request, piece)
						}
						return sound(ctx, request, piece)
					}
					_, err := f.try(t.Context(), wanderersPrompt)
					require.False(t, api.HasCode(err, api.CodeInternal), "%v", err)
					require.Less(t, count, 40, "fault %d at request %d is retried without end", i, at)
					reached = count > at
					requireNextTurnWorks(t, f, i%2 == 0)
				}
			}
		})
	}
}

func TestNoCancelHoldOrSteerAtAnyUpdateSpoilsTheHistory(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newWanderer(t)
			for at, reached := int32(1), true; reached; at++ {
				for _, mishap := range []string{"cancel", "hold", "steer"} {
					ctx, cancel := context.WithCancel(t.Context())
					var updates atomic.Int32
					f.provider.otherwise = wander(rand.New(rand.NewPCG(seed, 0)), 3)
					f.sink.Pause = func() bool { return mishap == "hold" && updates.Load() >= at }
					f.sink.Seen = func(harness.Update) {
						switch now := updates.Add(1) == at; {
						case now && mishap == "cancel":
							cancel()
						case now && mishap == "steer":
							f.session.Steer(harness.Message{ID: "1", Text: "A steer.", Images: []harness.Image{picture()}})
						}
					}
					_, err := f.try(ctx, wanderersPrompt)
					cancel()
					require.NoError(t, err)
					for _, call := range f.sink.Calls() {
						require.NotEqual(t, api.ToolRunning, call.Status, "%s at update %d", mishap, at)
					}
					if reached = updates.Load() >= at; reached && mishap == "steer" {
						require.Contains(t, f.heard(), "A steer.")
					}
					requireNextTurnWorks(t, f, at%2 == 0)
				}
			}
		})
	}
}

func TestNoCrashOrDamageAtAnyLineSpoilsTheHistory(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random := newWanderer(t), rand.New(rand.NewPCG(seed, 1))
			for range 2 {
				f.provider.otherwise = wander(random, 4)
				_, err := f.try(t.Context(), wanderersPrompt)
				require.NoError(t, err)
			}
			id, path, lines := f.session.ID(), f.logPath(), strings.SplitAfter(f.saved(), "\n")
			f.session.Close()
			for i, line := range lines[:len(lines)-1] {
				before, after := strings.Join(lines[:i], ""), strings.Join(lines[i+1:], "")
				for _, left := range []string{before, before + line[:random.IntN(len(line))], before + line[:len(line)-1], before + "\x00\x00\n" + after} {
					require.NoError(t, os.WriteFile(path, []byte(left), 0o600))
					f.session, f.spec.Resume = nil, id
					if requireNextTurnWorks(t, f, false); i > 0 {
						log, err := history.Open(f.harness.opts.Dir, id)
						require.NoError(t, err)
						saved, err := log.Load()
						require.NoError(t, err)
						messages := saved.Messages()
						require.Equal(t, f.lastRequest().Messages, messages[:len(messages)-1], "what came after the damage was saved soundly")
					}
				}
			}
		})
	}
}
