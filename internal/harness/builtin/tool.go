package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
)

// tool is something that the model can call.
type tool struct {
	model.Tool
	// params is nil for a tool that checks its own arguments.
	params []param
	// kind says how its calls are judged. Reads and searches run side by side, and thinking needs no approval.
	kind api.ToolKind
	// describe fills in the call for hooks and for the user, and touches nothing.
	describe func(*call)
	// run takes whatever a hook can rewrite from the call's hook field. Its error is for the model.
	run func(context.Context, *call) (string, error)
}

// param is one argument. kind is a JSON Schema type, and more is the rest of its schema.
type param struct {
	name, kind, doc string
	required        bool
	more            string
}

func define(name, description string, params []param, t tool) *tool {
	var properties []string // in the order given, which is the order that models write them in
	required := []string{}
	for _, p := range params {
		property := fmt.Sprintf(`%q:{"type":%q`, p.name, p.kind)
		if p.doc != "" {
			property += fmt.Sprintf(`,"description":%q`, p.doc)
		}
		if p.more != "" {
			property += "," + p.more
		}
		if properties = append(properties, property+"}"); p.required {
			required = append(required, p.name)
		}
	}
	names, _ := json.Marshal(required) // plain strings
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), names)
	t.Tool, t.params = model.Tool{Name: name, Description: description, Schema: json.RawMessage(schema)}, params
	return &t
}

// arguments are a call's, each of its param's kind.
type arguments map[string]json.RawMessage

// parse is strict about names, since a call that ignored one would not do what was meant, and lenient about quotes.
func (t *tool) parse(text string) (arguments, error) {
	args := arguments{}
	if strings.TrimSpace(text) != "" {
		if err := json.Unmarshal([]byte(text), &args); err != nil || args == nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				return nil, fmt.Errorf("the arguments are not valid JSON (%w, at byte %d)", err, syntax.Offset)
			}
			return nil, errors.New("the arguments must be a JSON object")
		}
	}
	if t.params == nil {
		return args, nil
	}
	delete(args, "description") // which models add out of habit
	maps.DeleteFunc(args, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	var names []string
	for _, p := range t.params {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no argument %q. It takes %s", t.Name, name, strings.Join(names, ", "))
		}
	}
	for _, p := range t.params {
		value, given := args[p.name]
		if !given && p.required {
			return nil, fmt.Errorf("%s needs the argument %q", t.Name, p.name)
		}
		if !given || isKind(value, p.kind) {
			continue
		}
		if args[p.name] = json.RawMessage(args.text(p.name)); !isKind(args[p.name], p.kind) {
			return nil, fmt.Errorf("the argument %q must be of type %s", p.name, p.kind)
		}
	}
	return args, nil
}

func isKind(value json.RawMessage, kind string) bool {
	var decoded any
	_ = json.Unmarshal(value, &decoded)
	switch decoded := decoded.(type) {
	case string:
		return kind == "string"
	case bool:
		return kind == "boolean"
	case float64:
		return kind == "integer" && decoded == float64(int32(decoded))
	case []any:
		return kind == "array"
	}
	return false
}

func argument[T any](args arguments, name string) (value T) {
	_ = json.Unmarshal(args[name], &value) // parse checked it, and one that is absent stays zero
	return value
}

func (a arguments) text(name string) string { return argument[string](a, name) }

func (a arguments) number(name string) int { return int(argument[float64](a, name)) }

func (a arguments) flag(name string) bool { return argument[bool](a, name) }

func (a arguments) json() json.RawMessage {
	data, _ := json.Marshal(a) // it came from JSON
	return data
}
