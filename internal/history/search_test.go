package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

type fixture struct {
	*testing.T
	*store.Store
	path string
}

func openAt(t *testing.T, path string) fixture {
	s, err := store.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return fixture{t, s, path}
}

func newFixture(t *testing.T) fixture { return openAt(t, filepath.Join(t.TempDir(), "spinney.db")) }

func (f fixture) write(fn func(*store.Tx) error) { require.NoError(f, f.Write(f.Context(), fn)) }

// put saves an agent, and its items numbered from 1.
func (f fixture) put(agent api.Agent, items ...api.Item) {
	f.write(func(tx *store.Tx) error {
		agent.Workspace = "w"
		err := errors.Join(tx.PutWorkspace(api.Workspace{ID: "w"}), tx.PutAgent(agent))
		for i, item := range items {
			item.Number = i + 1
			err = errors.Join(err, tx.PutItem(agent.ID, item))
		}
		return err
	})
}

func (f fixture) index() { require.NoError(f, catchUp(f.Context(), f.Store)) }

func (f fixture) search(text string) []api.HistoryMatch {
	page, err := Search(f.Context(), f.Store, api.HistorySearch{Text: text, Limit: 50})
	require.NoError(f, err, "%q", text)
	return page.Matches
}

// candidates counts the items that a search for a word would read.
func (f fixture) candidates(word string) int {
	entries, err := store.Get(f.Context(), f.Store, func(tx *store.Tx) ([]db.SearchEntry, error) {
		return tx.SearchCandidates(matchQuery([]string{word}), 1<<62, "", 10000)
	})
	require.NoError(f, err)
	return len(entries)
}

func message(text string) api.Item { return api.Item{Kind: api.ItemMessage, Turn: 1, Text: text} }

func call(tool api.Tool) api.Item { return api.Item{Kind: api.ItemTool, Turn: 1, Tool: &tool} }

// marked lists each match as its item's number and the texts of its ranges.
func marked(matches []api.HistoryMatch) string {
	var all []string
	for _, match := range matches {
		line, units := fmt.Sprint(match.Item), utf16.Encode([]rune(match.Snippet))
		for _, r := range match.Ranges {
			line += "[" + string(utf16.Decode(units[r.Start:r.End])) + "]"
		}
		all = append(all, line)
	}
	return strings.Join(all, " ")
}

func TestSearchFindsTheSameBeforeAndAfterIndexing(t *testing.T) {
	f := newFixture(t)
	f.put(api.Agent{ID: "a", Title: "Überweisung", Archived: true},
		api.Item{Kind: api.ItemPrompt, Text: "Fix the Café on Hauptstraße"},
		message("🎉🎉 Renamed checkoutLimiter. Re\u0301sume\u0301 kept."),
		api.Item{Kind: api.ItemThought, Text: "東京の猫はデータを見る 한국어 ΟΔΌΣ שָׁלוֹם"},
		call(api.Tool{Title: "Compile", Command: "gcc -Wall", Paths: []string{"src/rate_limit.c"}, Output: "\x1b[31mseg\x1b[0mfault"}),
		message(`say "hi" a*b NEAR(x y) this AND that tokens:v 100% ^up {z} back\slash`),
		message("before\x00after"),
		message("abcd bcde"),
		api.Item{Kind: api.ItemPlan, Plan: []api.PlanEntry{{Text: "Migrate"}}},
		call(api.Tool{Input: `{"q":"\u003cdiv\u003e \u5927\u962a \ud83e\udd8a one\ntwo C:\\new`}),
		api.Item{Kind: api.ItemResult, Result: &api.Result{Error: &api.Error{Message: "It crashed.", Output: "goroutine 7"}}},
		api.Item{Kind: api.ItemSetup, Setup: &api.Setup{Error: &api.Error{Message: "Timed out."}}},
		message("It said “stop” مـرحـبا"),
		call(api.Tool{Edits: []api.Edit{{Hunks: "@@ -41,0 +42 @@\n+@@lock\n"}}}),
	)
	want := map[string]string{
		"uberweis": "0[Überweis]", "CAFE": "1[Café]", "STRASSE": "1[straße]", "ｃａｆｅ fix": "1[Fix][Café]",
		"outlim": "2[outLim]", "résumé": "2[Re\u0301sume\u0301]", "🎉": "2[🎉🎉]",
		"猫": "3[猫]", "東京": "3[東京]", "る": "3[る]", "テ\u3099ータ": "3[データ]", "テータ": "", "국어": "3[국어]", "οδος": "3[ΟΔΌΣ]", "שלום": "3[שָׁלוֹם]",
		"compile": "4[Compile]", "-wall": "4[-Wall]", "e_limit.c": "4[e_limit.c]", "segfault": "4[segfault]",
		`"hi"`: `5["hi"]`, `"`: `12[“][”] 9["]["]["] 5["]["]`, `"fix"`: "", "*": "5[*]", "caf*": "", "-fix": "", "near(x": "5[NEAR(x]", "AND": "5[AND]",
		"fix OR gcc": "", "NOT": "", "tokens:v": "5[tokens:v]", "tokens:fix": "", "%": "5[%]", "_": "4[_]", "f_x": "", "^up": "5[^up]",
		"{z}": "5[{z}]", `k\s`: `5[k\s]`, "'; DROP TABLE items; --": "", "after\x00before": "6[before][after]",
		"<div>": "9[<div>]", "大阪": "9[大阪]", "🦊": "9[🦊]", "ntwo": "", `c:\new`: `9[C:\new]`, "goroutine": "10[goroutine]",
		"timed out": "11[Timed][out]", `"stop"`: "12[“stop”]", "مرحبا": "12[مـرحـبا]", "@@": "13[@@]", "41": "",
		"abcde": "", "migrate": "8[Migrate]", "": "", " \x00\t": "", "\u0301": "", "\xff": "",
	}
	for _, stage := range []string{"unindexed", "indexed"} {
		for text, matches := range want {
			assert.Equal(t, matches, marked(f.search(text)), "%q, %s", text, stage)
		}
		f.index()
	}
	assert.Equal(t, 1, f.candidates("猫"), "the index narrows even one character")
}

func TestPagesHoldEveryMatchOnceWithTitlesFirst(t *testing.T) {
	f := newFixture(t)
	items := make([]api.Item, 300)
	for i := range items {
		items[i] = message("a needle")
	}
	f.put(api.Agent{ID: "a", Title: "Needle one"}, items...)
	f.index()
	f.put(api.Agent{ID: "b", Title: "Needle two", RewoundTurns: []int{1}}, items[:2]...)
	want := []string{"b0", "a0", "b2", "b1"}
	for number := 300; number > 0; number-- {
		want = append(want, fmt.Sprint("a", number))
	}
	for _, limit := range []int{1, 2, 200} {
		var got []string
		for request := (api.HistorySearch{Text: "needle", Limit: limit}); ; {
			page, err := Search(t.Context(), f.Store, request)
			require.NoError(t, err)
			for _, match := range page.Matches {
				got = append(got, fmt.Sprint(match.Agent, match.Item))
				assert.Equal(t, match.Agent == "b" && match.Item > 0, match.Rewound)
			}
			if request.Before = page.Next; page.Next == "" {
				break
			}
		}
		assert.Equal(t, want, got)
	}
	page, err := Search(t.Context(), f.Store, api.HistorySearch{Text: "needle", Agent: "b", Limit: 50})
	require.NoError(t, err)
	assert.Len(t, page.Matches, 3)
	for _, bad := range []api.HistorySearch{{Text: "a", Before: "x"}, {Text: strings.Repeat("猫", 1001)}} {
		_, err := Search(t.Context(), f.Store, bad)
		assert.True(t, api.HasCode(err, api.CodeInvalid), "%v", err)
	}
}

func TestAStreamingReplyIsFoundAtOnceAndIndexedOnlyWhenItEnds(t *testing.T) {
	f := newFixture(t)
	f.put(api.Agent{ID: "a", Status: api.StatusWorking}, message("earlier"), message("the hay"))
	f.write(func(tx *store.Tx) error { return tx.AppendText("a", 2, "stack") })
	f.index()
	assert.Equal(t, 1, f.candidates("absent"), "only the reply is left unindexed")

	require.NoError(t, f.Close())
	f = openAt(t, f.path)
	assert.Equal(t, "2[haystack]", marked(f.search("haystack")))

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan struct{})
	f.put(api.Agent{ID: "a", Status: api.StatusInterrupted})
	changed := f.Changed()
	go func() { defer close(ended); Index(ctx, f.Store) }()
	<-changed
	stop()
	<-ended
	assert.Zero(t, f.candidates("absent"))
	assert.Equal(t, "2[haystack]", marked(f.search("haystack")))
}

func TestAnItemThatChangesWhileItIsIndexedIsNotMissed(t *testing.T) {
	f := newFixture(t)
	f.put(api.Agent{ID: "a"}, message("first"))
	batch, err := store.Get(t.Context(), f.Store, func(tx *store.Tx) ([]indexed, error) { return nextBatch(t.Context(), tx) })
	require.NoError(t, err)
	f.put(api.Agent{ID: "a"}, message("second"))
	f.write(func(tx *store.Tx) error { return tx.PutTokens(batch[0].entry, batch[0].tokens) })
	assert.Equal(t, "1[second]", marked(f.search("second")))
	f.index()
	assert.Equal(t, "1[second]", marked(f.search("second")))
	assert.Zero(t, f.candidates("first"))
}

func TestALongReplyMakesAShortWrite(t *testing.T) {
	f := newFixture(t)
	text := "é " + strings.Repeat("all work and no play ", 1<<16) + "needle"
	f.put(api.Agent{ID: "a"}, message(text))
	f.index()
	assert.Less(t, len(tokenise(text)), 200)
	matches := f.search("needle")
	require.Len(t, matches, 1)
	assert.Equal(t, "…and no play all work and no play needle", matches[0].Snippet)
	assert.Equal(t, len(text)-len("needle")-1, matches[0].Offset)
}

func TestTheMigrationTakesInWhatIsStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spinney.db")
	old, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, old, os.DirFS("../store/migrations"))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 7)
	require.NoError(t, err)
	_, err = old.Exec(`INSERT INTO workspaces (id, roots, doc) VALUES ('w', '', '{}');
		INSERT INTO agents (id, workspace_id, owner_host, epoch, in_turn, archived, doc) VALUES ('a', 'w', '', 0, 0, 0, '{"id":"a","title":""}');
		INSERT INTO items VALUES ('a', 1, 0, '{"number":1,"kind":"message"}', 'from long ago')`)
	require.NoError(t, errors.Join(err, old.Close()))

	f := openAt(t, path)
	f.index()
	assert.Zero(t, f.candidates("absent"))
	assert.Equal(t, "1[long]", marked(f.search("long")))
}

// BenchmarkStreaming compares the cost of a reply's writes with and without the trigger that marks it unindexed.
func BenchmarkStreaming(b *testing.B) {
	for _, setup := range []string{"SELECT 1", "DROP TRIGGER items_updated"} {
		b.Run(setup, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "spinney.db")
			s, err := store.Open(b.Context(), path)
			require.NoError(b, err)
			raw, err := sql.Open("sqlite3", path)
			require.NoError(b, err)
			_, err = raw.Exec(setup)
			require.NoError(b, errors.Join(err, raw.Close(), s.Write(b.Context(), func(tx *store.Tx) error {
				return errors.Join(tx.PutWorkspace(api.Workspace{ID: "w"}), tx.PutAgent(api.Agent{ID: "a", Workspace: "w"}),
					tx.PutItem("a", api.Item{Number: 1, Kind: api.ItemMessage}))
			})))
			for b.Loop() {
				require.NoError(b, s.Write(b.Context(), func(tx *store.Tx) error { return tx.AppendText("a", 1, "some more words ") }))
			}
			require.NoError(b, s.Close())
		})
	}
}
