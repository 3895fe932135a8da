package scriptedmodel

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// post sends JSON that is written with single quotes.
func post(t *testing.T, url, body string) (status int, answer string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(strings.ReplaceAll(body, "'", `"`)))
	require.NoError(t, err)
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(data)
}

// verdict is a request, and part of the error that it gets, or "" if it is accepted.
type verdict struct{ request, error string }

// judge has the server reason and call a tool in answer to first, and puts that reply's tag in the place of TAG.
func judge(t *testing.T, route, first string, verdicts []verdict) {
	s := Start(t)
	s.Script("go", Read("a").Thinking("hm"))
	_, answer := post(t, s.URL+route, first)
	tag := regexp.MustCompile(`(?:toolu|call)_(\w{16})_0`).FindStringSubmatch(answer)
	require.NotNil(t, tag, answer)
	for _, v := range verdicts {
		before := len(s.Rejections())
		status, answer := post(t, s.URL+route, strings.ReplaceAll(v.request, "TAG", tag[1]))
		if v.error == "" {
			assert.Equal(t, http.StatusOK, status, "%s\n%s", v.request, answer)
			continue
		}
		assert.Contains(t, answer, v.error, v.request)
		assert.Contains(t, answer, "_error")
		assert.Equal(t, map[bool]int{false: http.StatusBadRequest, true: http.StatusNotFound}[strings.Contains(v.error, "not persisted")], status, v.request)
		assert.Len(t, s.Rejections(), before+1)
	}
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func TestAnthropicsRules(t *testing.T) {
	const (
		tools    = `'tools':[{'name':'read','input_schema':{'type':'object'}},{'name':'shell','input_schema':{'type':'object'}}]`
		ask      = `{'role':'user','content':'go'}`
		text     = `{'type':'text','text':'go'}`
		marked   = `{'type':'text','text':'go','cache_control':{'type':'ephemeral'}}`
		thinking = `{'type':'thinking','thinking':'hm','signature':'sig_TAG_0'}`
		use      = `{'type':'tool_use','id':'toolu_TAG_0','name':'read','input':{}}`
		result   = `{'type':'tool_result','tool_use_id':'toolu_TAG_0','content':'ok'}`
	)
	with := func(fields string, messages ...string) string {
		return `{'model':'m1','max_tokens':2000,'thinking':{'type':'adaptive'},` + tools + `,'messages':` + list(messages...) + fields + `}`
	}
	user := func(blocks ...string) string { return `{'role':'user','content':` + list(blocks...) + `}` }
	reply := func(blocks ...string) string { return `{'role':'assistant','content':` + list(blocks...) + `}` }
	loop := with("", ask, reply(thinking, use), user(result))
	change := func(from, to string) string { return strings.ReplaceAll(loop, from, to) }
	judge(t, "/v1/messages", with("", ask), []verdict{
		{loop, ""},
		{with("", user(marked), reply(thinking), reply(use), user(result), ask), ""},
		{with("", ask, reply(thinking, use), ask), "without `tool_result` blocks immediately after"},
		{with("", ask, reply(thinking, use), user(text, result)), "at the beginning of this message"},
		{with("", ask, reply(thinking, use), user(result, result)), "unexpected `tool_use_id`"},
		{with("", user(result)), "unexpected `tool_use_id`"},
		{with("", ask, reply(thinking, use), user(result), reply(use), user(result)), "ids must be unique"},
		{with("", ask, reply(use), user(result)), "Expected `thinking` or `redacted_thinking`"},
		{change("'hm'", "'altered'"), "Invalid `signature`"},
		{change("sig_TAG_0", "sig_TAG_1"), "Invalid `signature`"},
		{with(",'system':'new'", ask, reply(thinking, use), user(result)), "bound to a different conversation"},
		{with(",'system':'new'", ask, reply(use), user(result)), ""},
		{change("'signature'", "'cache_control':{},'signature'"), "Extra inputs"},
		{change("toolu_TAG_0", "read:0"), "tool_use.id: String should match"},
		{change("'input':{}", "'input':'{'"), "valid dictionary"},
		{change("'content':'ok'", "'is_error':true"), "cannot be empty"},
		{change("'ok'", "[{'type':'image'}],'is_error':true"), "must be type `text`"},
		{change("'shell'", "'a.b'"), "custom.name: String should match"},
		{change("'shell'", "'read'"), "must be unique"},
		{change("'type':'object'", ""), "input_schema.type"},
		{change("'type':'object'", "'type':'object','anyOf':[]"), "at the top level"},
		{change("'max_tokens':2000,", ""), "max_tokens: Field required"},
		{change("'adaptive'", "'enabled','budget_tokens':100"), "1024"},
		{change("'adaptive'", "'enabled','budget_tokens':2000"), "must be greater than"},
		{with(""), "at least one message"},
		{with("", ask, reply(text)), "prefill"},
		{with("", ask, reply(), ask), "non-empty content"},
		{with("", user(`{'type':'text','text':''}`)), "must be non-empty"},
		{with("", user(`{'type':'text','text':' '}`)), "non-whitespace"},
		{with("", user(marked, marked, marked, marked)), ""},
		{with(",'system':"+list(marked), user(marked, marked, marked, marked)), "Found 5"},
		{with("", user(`{'type':'image','source':{'media_type':'image/png','data':'R0lGODlh'}}`)), "does not match the provided media type"},
	})
}

func TestTheRulesOfResponses(t *testing.T) {
	const (
		ask       = `{'role':'user','content':'go'}`
		reasoning = `{'type':'reasoning','id':'rs_TAG_0','summary':[],'encrypted_content':'sig_TAG_0'}`
		call      = `{'type':'function_call','id':'fc_TAG_0','call_id':'call_TAG_0','name':'read','arguments':'{}'}`
		output    = `{'type':'function_call_output','call_id':'call_TAG_0','output':'ok'}`
	)
	with := func(items ...string) string {
		return `{'model':'m1','store':false,'input':` + list(items...) +
			`,'tools':[{'type':'function','name':'read'},{'type':'function','name':'shell','parameters':{'type':'object','properties':{}}}]}`
	}
	change := func(from, to string) string { return strings.ReplaceAll(with(ask, reasoning, call, output), from, to) }
	judge(t, "/v1/responses", with(ask), []verdict{
		{with(ask, reasoning, call, output), ""},
		{with(ask, reasoning, call, ask), "No tool output found"},
		{with(ask, output), "No tool call found"},
		{with(ask, call, output), "without its required 'reasoning' item"},
		{with(ask, reasoning, ask), "without its required following item"},
		{change(",'encrypted_content':'sig_TAG_0'", ""), "not persisted"},
		{change("sig_TAG_0", "altered"), "invalid_encrypted_content"},
		{change("'summary':[],", ""), "input[1].summary"},
		{change("call_TAG_0", strings.Repeat("c", 65)), "string_above_max_length"},
		{change("call_TAG_0", ""), "empty_string"},
		{change("'shell'", "'a.b'"), "tools[1].name"},
		{change("'read','arguments'", "'a b','arguments'"), "input[2].name"},
		{change(",'properties':{}", ""), "missing properties"},
		{with(`{'role':'assistant','content':[{'type':'input_text','text':'x'}]}`), "Invalid value: 'input_text'"},
		{with(`{'role':'user','content':[{'type':'input_image','image_url':'data:image/png;base64,AAAA'}]}`), "valid image"},
	})
}

func TestTheRulesOfChat(t *testing.T) {
	const (
		ask    = `{'role':'user','content':'go'}`
		call   = `{'role':'assistant','reasoning_content':'hm','tool_calls':[{'id':'call_TAG_0','function':{'name':'read','arguments':'{}'}}]}`
		result = `{'role':'tool','tool_call_id':'call_TAG_0','content':'ok'}`
	)
	with := func(messages ...string) string {
		return `{'model':'m1','tools':[{'function':{'name':'read'}},{'function':{'name':'shell'}}],'messages':` + list(messages...) + `}`
	}
	change := func(from, to string) string { return strings.ReplaceAll(with(ask, call, result), from, to) }
	judge(t, "/v1/chat/completions", with(ask), []verdict{
		{with(ask, call, result), ""},
		{with(ask, call), "must be followed by tool messages"},
		{with(ask, call, ask, result), "must be followed by tool messages"},
		{with(ask, result), "must be a response to a preceding message"},
		{change("'reasoning_content':'hm',", ""), "must be passed back"},
		{change("'hm'", "'hm','reasoning_details':[{'text':'altered','signature':'sig_TAG_0'}]"), "Invalid `signature`"},
		{change("call_TAG_0", strings.Repeat("c", 41)), "maximum length 40"},
		{change("'shell'", "'a.b'"), "tools[1].function.name"},
		{change("'{}'", "'{'"), "invalid tool call arguments"},
		{change("'ok'", "[{'type':'image_url'}]"), "only allowed for messages with role 'user'"},
		{with(ask, `{'role':'assistant'}`), "expected a string, got null"},
		{with(ask, `{'role':'assistant','tool_calls':[]}`), "empty_array"},
		{with(), "empty_array"},
	})
}
