package scriptedmodel

import (
	"encoding/json"
	"net/http"
	"strings"
)

// gemini is Google's generateContent API. Only Gemini CLI speaks it here, so its rules are not checked.
type gemini struct{}

func (gemini) read(r *http.Request, body []byte, _ *ledger) (conversation, *failure) {
	var request struct {
		Contents json.RawMessage
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
	}
	name, action, _ := strings.Cut(r.PathValue("call"), ":")
	if action != "streamGenerateContent" {
		return conversation{model: r.PathValue("call"), side: true}, nil
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, invalid("Invalid JSON payload received.")
	}
	asked := conversation{model: name, text: string(request.Contents)}
	for _, tool := range request.Tools {
		for _, declared := range tool.FunctionDeclarations {
			asked.tools = append(asked.tools, declared.Name)
		}
	}
	return asked, nil
}

func (gemini) write(out stream, asked conversation, r reply) {
	candidate := func(parts ...object) object { return object{"content": object{"role": "model", "parts": parts}} }
	if strings.Contains(asked.model, ":") { // countTokens or generateContent, which do not stream
		writeJSON(out, http.StatusOK, object{"totalTokens": r.usage.input, "candidates": []object{candidate(object{"text": r.text()})}})
		return
	}
	for _, text := range r.chunks {
		out.data(encode(object{"candidates": []object{candidate(object{"text": text})}}))
	}
	for _, c := range r.calls {
		out.data(encode(object{"candidates": []object{candidate(object{"functionCall": object{"name": c.tool, "args": c.input}})}}))
	}
	if !r.whole() {
		return
	}
	last := candidate(object{"text": ""})
	last["finishReason"] = map[ending]string{endDone: "STOP", endLength: "MAX_TOKENS", endRefusal: "SAFETY"}[r.ending]
	out.data(encode(object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": r.usage.input, "candidatesTokenCount": r.usage.output,
		"cachedContentTokenCount": r.usage.cacheRead, "totalTokenCount": r.usage.input + r.usage.output,
	}}))
}

func (gemini) fail(f failure) (int, object) {
	if f.cause == causeCredit {
		f.status, f.message = http.StatusTooManyRequests, "You exceeded your current quota."
	}
	return f.status, object{"error": object{"code": f.status, "message": f.message}}
}

func (gemini) interrupt(out stream) {
	out.data(encode(object{"error": object{"code": http.StatusServiceUnavailable, "message": "Overloaded"}}))
}
