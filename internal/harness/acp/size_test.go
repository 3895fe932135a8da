package acp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const overTheSDKsLimit = 11 << 20

func TestFiftyThousandChunksArriveInOrder(t *testing.T) {
	f := started(t)
	var want strings.Builder
	for i := range 50_000 {
		fmt.Fprint(&want, i+1, " ")
	}
	f.sink.Seen = func(update harness.Update) {
		if update.(harness.Text).Text == "1 " {
			time.Sleep(500 * time.Millisecond) // a slow sink, behind which a queue would overflow
		}
	}
	f.play("chunks 50000")
	assert.True(t, want.String() == f.sink.Reply())
}

func TestHugeTextArrivesWhole(t *testing.T) {
	f := started(t)
	f.play(fmt.Sprint("huge ", overTheSDKsLimit), "say !")
	assert.Equal(t, overTheSDKsLimit+1, len(f.sink.Reply()))
}

func TestHugeToolOutputArrivesWhole(t *testing.T) {
	f := started(t)
	f.play(fmt.Sprint("huge-output ", overTheSDKsLimit))
	assert.Equal(t, overTheSDKsLimit, len(f.tools()[0].Output))
}

func TestHugeRequestIsJudged(t *testing.T) {
	f := started(t)
	f.play(fmt.Sprint("huge-write big ", overTheSDKsLimit))
	assert.Equal(t, []api.Edit{{Path: "big", Created: true, Added: 1}}, f.sink.Asked()[0].Edits)
	stat, err := os.Stat(f.path("big"))
	require.NoError(t, err)
	assert.EqualValues(t, overTheSDKsLimit, stat.Size())
}

func TestHugeResponseEndsTheTurn(t *testing.T) {
	f := started(t, "-padding", fmt.Sprint(overTheSDKsLimit))
	assert.Contains(t, f.play("end refusal").Warning, "refused")
}

func TestMessagePastOurOwnLimitIsCutWithANotice(t *testing.T) {
	f := newFixture(t)
	f.config.limits.line = 64 << 10
	f.start("").play("huge 100000", "say !")
	assert.Equal(t, strings.Repeat("x", 16<<10)+"!", f.sink.Reply())
	assert.Regexp(t, "was cut", f.notices())

	f.play(`request session/request_permission {"options":[`+strings.Repeat("0,", 100_000)+`0]}`, "say !")
	assert.Regexp(t, `-32601.*!$`, f.sink.Reply(), "a request that was left out is still answered")
	assert.Regexp(t, "left out", f.notices())
}

func TestCutLeavesValidJSON(t *testing.T) {
	const unit = `é\u00e9\"\\`
	for padding := range len(unit) {
		text := strings.Repeat("x", padding) + strings.Repeat(unit, 100)
		from := bufio.NewReaderSize(strings.NewReader(`{"a":"`+text+`","b":"`+text+`","id":7}`+"\nnext\n"), 16)
		line, fate, err := readLine(from, 200)
		require.NoError(t, err)
		assert.Equal(t, cut, fate)
		var got struct {
			A  string
			ID int
		}
		require.NoError(t, json.Unmarshal(line, &got), string(line))
		assert.Equal(t, 7, got.ID)
		assert.True(t, strings.HasPrefix(strings.Repeat("x", padding)+strings.Repeat(`éé"\`, 100), got.A), got.A)
		line, _, _ = readLine(from, 200)
		assert.Equal(t, "next\n", string(line))
	}
}
