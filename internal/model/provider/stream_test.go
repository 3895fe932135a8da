package provider

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
	scripted "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

var gif = model.Image{MediaType: "image/png", Data: []byte("GIF89a")} // named wrongly, as files often are

const gifInBase64 = "R0lGODlh"

func TestReasoningTextAndParallelCallsGoThereAndBack(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		client := f.lab(format, object{})
		c, script := f.chat(
			scripted.Together(scripted.Say("Looking."), scripted.Read("é.txt"), scripted.Run("ls")).Thinking("Two at once."),
			scripted.Read("b").Thinking(""), scripted.Chunks(3).Using(70, 7).Cached(50, 10))
		reply := c.step(client)
		assert.Equal(f, "Looking.", c.said.String())
		assert.Equal(f, "Two at once.", c.thought.String())
		require.Len(f, reply.Message.Blocks, 4)
		assert.Equal(f, "Two at once.", reply.Message.Blocks[0].Text)
		assert.Equal(f, "lab/m1", reply.Message.Model)
		calls := callsOf(reply)
		assert.JSONEq(f, `{"path": "é.txt"}`, calls[0].Arguments)
		assert.Equal(f, "shell", calls[1].Name)
		assert.NotEqual(f, calls[0].CallID, calls[1].CallID)

		c.step(client)
		c.NoToolCalls = true
		reply = c.step(client)
		assert.Equal(f, model.StopDone, reply.Stop)
		assert.Equal(f, "1 2 3 ", reply.Message.Blocks[0].Text)
		assert.Equal(f, model.Usage{InputTokens: 70, OutputTokens: 7}, reply.Usage)
		assert.Empty(f, last(script).Credentials)
		assert.Empty(f, last(script).Header.Get("Authorization"))
		for _, want := range append([]string{"Two at once.", "result of shell", "Be brief.", `{"path":{"type":"string"},"limit"`}, map[api.ProviderAPI][]string{
			api.APIAnthropic:       {`"tool_choice":{"type":"none"}`, `"adaptive"`, `"max_tokens":32000`},
			api.APIOpenAIResponses: {`"tool_choice":"none"`, `"store":false`, "reasoning.encrypted_content", `"prompt_cache_key":"conversation-1"`},
			api.APIOpenAIChat:      {`"tool_choice":"none"`, `"include_usage":true`},
		}[format]...) {
			assert.Contains(f, last(script).Body, want)
		}
		if format == api.APIAnthropic {
			assert.Equal(f, 3, strings.Count(last(script).Body, "cache_control"))
		}
	})
}

func TestAnyModelCarriesOnFromAnyOther(t *testing.T) {
	f := newFixture(t)
	f.server.Offer(scripted.Model{ID: "m1"}, scripted.Model{ID: "old", ManualThinking: true})
	providers := object{}
	for _, format := range formats {
		providers[string(format)+"-lab"] = object{"api": format, "baseUrl": f.server.URL + "/v1"}
	}
	f.configure(providers)
	names := []string{"anthropic-lab/m1", "anthropic-lab/old", "openai-responses-lab/m2", "openai-chat-lab/m3", "openai-chat-lab/maker/m1"}
	for _, first := range names {
		for _, second := range names {
			c, script := f.chat(scripted.Read("a").Thinking("first thought"), scripted.Read("b").Thinking("second thought"), scripted.Say("ok"))
			c.step(f.open(first))
			c.step(f.open(second))
			assert.Equal(t, first == second, strings.Contains(last(script).Body, "first thought"), "%s, then %s", first, second)
			assert.Equal(t, first == second && strings.HasSuffix(first, "/old"), strings.Contains(last(script).Body, "budget_tokens"))
			c.step(f.open(first))
			assert.Contains(t, last(script).Body, "first thought")
		}
	}
}

func TestReasoningIsLeftOutOnceWhatCameBeforeItChanges(t *testing.T) {
	f := newFixture(t)
	client := f.lab(api.APIAnthropic, object{})
	c, script := f.chat(scripted.Read("a").Thinking("under the old rules"), scripted.Read("b").Thinking("under the new rules"))
	c.step(client)
	c.System = "New rules."
	c.step(client)
	c.step(client)
	assert.NotContains(t, last(script).Body, "under the old rules")
	assert.Contains(t, last(script).Body, "under the new rules")
}

func TestADamagedHistoryIsMended(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		call := func(id, name, arguments string) model.Block {
			return model.Block{Kind: model.ToolCall, CallID: id, Name: name, Arguments: arguments}
		}
		result := func(id, words string) model.Block {
			return model.Block{Kind: model.ToolResult, CallID: id, Text: words, Failed: true}
		}
		c, script := f.chat()
		c.Tools = append(c.Tools, model.Tool{Name: "read"}, model.Tool{Name: "a.b", Schema: []byte(`{"anyOf":[{"properties":{"inner":{}}}]}`)})
		c.Messages = nil
		c.add(model.Assistant, text("An opening."))
		c.add(model.User, text(" "), result("gone", "an orphan"))
		c.add(model.Assistant, model.Block{Kind: model.Reasoning, Text: "leads nowhere"})
		c.add(model.Assistant, text(""), call("read:0", "", `{"pa`), call(strings.Repeat("x", 90), "no such tool", `[]`), call("lost", "read", `{}`))
		c.add(model.User, text("the task"), result(strings.Repeat("x", 90), ""), result("read:0", "in second place"))
		c.add(model.Assistant, call("read:0", "read", ""))
		before := wire.Encode(c.Messages)
		_, err := c.try(f.lab(format, object{}))
		require.NoError(f, err)
		for _, want := range []string{"An opening.", "an orphan", "in second place", "interrupted", "inner"} {
			assert.Contains(f, last(script).Body, want)
		}
		assert.Equal(f, before, wire.Encode(c.Messages))
	})
}

func TestAToolKeepsANameThatTheAPIWouldRefuse(t *testing.T) {
	name := "mcp__docs.example__" + strings.Repeat("long", 20)
	request := wire.Prepare(model.Request{Tools: []model.Tool{{Name: name}}}, "lab/m1", true)
	assert.Regexp(t, `^[\w-]{64}$`, request.Tools[0].Name)
	assert.Equal(t, name, request.Restore([]model.Block{{Kind: model.ToolCall, Name: request.Tools[0].Name}})[0].Name)
}

func TestMalformedCallsAndEarlyEndsAreReportedAsTheyCame(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		client := f.lab(format, object{})
		c, _ := f.chat(scripted.Malformed("read", `{"path": `).Thinking("hm").Truncated(), scripted.Say("No.").Refused(), scripted.Say(""))
		reply := c.step(client)
		assert.Equal(f, model.StopLength, reply.Stop)
		assert.Equal(f, `{"path": `, callsOf(reply)[0].Arguments)
		assert.Equal(f, model.StopRefusal, c.step(client).Stop)
		assert.Empty(f, c.step(client).Message.Blocks)
		c.step(client)
	})
}

func TestImagesReachOnlyAModelThatTakesThem(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		client := f.lab(format, object{})
		c, script := f.chat(scripted.Together(scripted.Read("a.png"), scripted.Read("b")))
		c.add(model.User, model.Block{Kind: model.Picture, Images: []model.Image{gif}})
		c.step(client)
		c.Messages[3].Blocks[0].Images = []model.Image{gif, {Data: []byte("no image")}}
		c.step(client)
		assert.Equal(f, 2, strings.Count(last(script).Body, gifInBase64))

		c.step(f.lab(format, object{"models": object{"m1": object{"images": false}}}))
		assert.NotContains(f, last(script).Body, gifInBase64)
		assert.Contains(f, last(script).Body, "An image was left out")
	})
}

func TestCostIsReportedOrPricedOrUnknown(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		step := scripted.Say("ok").Using(1_000_000, 100_000).Cached(600_000, 100_000)
		c, _ := f.chat(step, step, step.Costing(0.25), step.WithoutUsage())
		unpriced := f.lab(format, object{})
		assert.False(f, unpriced.Info().Priced)
		assert.Nil(f, c.step(unpriced).Usage.CostUSD)

		priced := f.lab(format, object{"models": object{"m1": object{"prices": object{"input": 2, "output": 10, "cacheRead": 0.5}}}})
		assert.True(f, priced.Info().Priced)
		assert.InDelta(f, 0.4*2+0.6*0.5+0.1*10, *c.step(priced).Usage.CostUSD, 1e-9)
		if format == api.APIOpenAIChat {
			assert.Equal(f, new(0.25), c.step(priced).Usage.CostUSD)
			assert.Zero(f, c.step(priced).Usage)
		}
	})
}

func TestPublishedPricesHoldOnlyAtTheVendorsOwnAddress(t *testing.T) {
	f := newFixture(t)
	f.configure(object{"anthropic": object{"baseUrl": f.server.URL}})
	assert.Nil(t, f.resolve(f.current(), "anthropic").pricesOf("claude-haiku-4-5"))
	f.configure(nil)
	assert.NotNil(t, f.resolve(f.current(), "anthropic").pricesOf("claude-haiku-4-5-20251001"))
	sol := f.resolve(f.current(), "openai").pricesOf("gpt-6.2-sol")
	assert.InDelta(t, 0.2*2+0.1*10, sol.cost(wire.Tokens{Input: 200_000, Output: 100_000}), 1e-9)
	assert.InDelta(t, 0.3*4+0.1*15, sol.cost(wire.Tokens{Input: 300_000, Output: 100_000}), 1e-9)
}

func TestChatServersLooseWaysWithCalls(t *testing.T) {
	call := func(fields string) string { return `{"choices":[{"delta":{"tool_calls":[{` + fields + `}]}}]}` }
	for name, events := range map[string][]string{
		"no IDs or indexes": {call(`"function":{"name":"read","arguments":"{\"n\":1}"}`), call(`"function":{"name":"read","arguments":"{\"n\":2}"}`)},
		"one ID and index for all": {
			call(`"index":0,"id":"call_0","function":{"name":"read","arguments":"{\"n\":1}"}`),
			call(`"index":0,"id":"call_0","function":{"name":"read","arguments":{"n":2}}`),
		},
		"interleaved, with the name repeated": {
			call(`"index":0,"id":"a","function":{"name":"read","arguments":"{\"n\""}`), call(`"index":1,"id":"b","function":{"name":"read"}`),
			call(`"index":0,"function":{"name":"read","arguments":":1}"}`), call(`"index":1,"function":{"arguments":"{\"n\":2}"}`),
		},
	} {
		f := newFixture(t)
		client := f.lab(api.APIOpenAIChat, object{"baseUrl": f.streaming(append(events, `{"choices":[{"delta":{},"finish_reason":"stop"}]}`)...)})
		c, _ := f.chat()
		ids := map[string]bool{"": true}
		for range 2 {
			calls := callsOf(c.step(client))
			require.Len(t, calls, 2, name)
			assert.Equal(t, `{"n":1}{"n":2}`, calls[0].Arguments+calls[1].Arguments, name)
			ids[calls[0].CallID], ids[calls[1].CallID] = true, true
		}
		assert.Len(t, ids, 5, name)
	}
}

func TestWhatAProviderWantsBackIsKept(t *testing.T) {
	for format, events := range map[api.ProviderAPI][]string{
		api.APIAnthropic: {
			`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"WANTED"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}`, `{"type":"message_stop"}`,
		},
		api.APIOpenAIResponses: {
			`{"type":"response.completed","response":{"output":[{"type":"message","phase":"WANTED","content":[{"type":"output_text","text":"hi"}]}]}}`,
		},
		api.APIOpenAIChat: {
			`{"choices":[{"finish_reason":"stop","delta":{"tool_calls":[{"id":"a","function":{"name":"read"},"extra_content":{"signature":"WANTED"}}]}}]}`,
		},
	} {
		f := newFixture(t)
		c, script := f.chat()
		c.step(f.lab(format, object{"baseUrl": f.streaming(events...)}))
		c.step(f.lab(format, object{}))
		assert.Contains(t, last(script).Body, "WANTED", format)
	}
}
