package scriptedmodel

import (
	"net/http"
	"slices"
)

// Model is an entry in the server's list. A request may name any model, listed or not.
type Model struct {
	ID string
	// ContextTokens is left out of the list when it is 0.
	ContextTokens int
	TextOnly      bool
	// ManualThinking marks a model of Anthropic's that needs a budget to think.
	ManualThinking bool
}

// Offer replaces the list of models, which starts as m1 and m2 with 200,000 tokens each.
func (s *Server) Offer(models ...Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = slices.Clone(models)
}

// listModels answers in Anthropic's shape if it is asked in that, and otherwise in OpenRouter's, which extends OpenAI's.
func (s *Server) listModels(w http.ResponseWriter, r *http.Request) {
	var f format = chat{}
	if r.Header.Get("Anthropic-Version") != "" {
		f = anthropic{}
	}
	if refusal := s.checkKey(credentials(r)); refusal != nil {
		writeFailure(w, f, *refusal)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := []object{}
	for _, m := range s.models {
		if f == (anthropic{}) {
			entries = append(entries, m.asAnthropic())
		} else {
			entries = append(entries, m.asOpenRouter())
		}
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": entries, "has_more": false})
}

func (m Model) asAnthropic() object {
	supported := func(is bool) object { return object{"supported": is} }
	return object{
		"type": "model", "id": m.ID, "display_name": m.ID, "max_input_tokens": m.ContextTokens, "max_tokens": 64_000,
		"capabilities": object{
			"image_input": supported(!m.TextOnly),
			"thinking":    object{"supported": true, "types": object{"adaptive": supported(!m.ManualThinking), "enabled": supported(m.ManualThinking)}},
		},
	}
}

func (m Model) asOpenRouter() object {
	inputs := []string{"text", "image"}
	if m.TextOnly {
		inputs = inputs[:1]
	}
	entry := object{"object": "model", "id": m.ID, "architecture": object{"input_modalities": inputs}}
	if m.ContextTokens > 0 {
		entry["context_length"] = m.ContextTokens
	}
	return entry
}
