package repoconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/spinney-app/spinney/internal/jsonc"
)

// document is a file that names commands, in JSON or in TOML.
type document interface {
	Decode(into any) error
	// ErrorAt places a problem at the value that a path of keys leads to.
	ErrorAt(keys []string, problem string) error
}

func readDocument(path string) (document, error) {
	if filepath.Ext(path) != ".toml" {
		return jsonc.Read(path)
	}
	text, err := jsonc.ReadText(path)
	if err != nil {
		return nil, err
	}
	if nestsTooDeep(text) {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels", maxTOMLDepth)
	}
	var doc tomlDocument
	meta, err := toml.Decode(string(text), &doc.file)
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf("line %d, column %d: %s", bad.Position.Line, bad.Position.Col, bad.Message)
	}
	doc.keys = meta.Keys()
	return doc, err
}

type tomlDocument struct {
	file map[string]any
	keys []toml.Key
}

func (d tomlDocument) Decode(into any) error {
	data, err := json.Marshal(d.file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (tomlDocument) ErrorAt(keys []string, problem string) error {
	return fmt.Errorf("%s: %s", toml.Key(keys), problem)
}

// namesIn lists the members of the table or object that a path of keys leads to, as they are written.
func namesIn(doc document, keys ...string) (names []string) {
	switch doc := doc.(type) {
	case *jsonc.Document:
		if len(keys) == 1 {
			return doc.Names(keys[0])
		}
	case tomlDocument:
		seen := map[string]bool{}
		for _, key := range doc.keys {
			if len(key) > len(keys) && slices.Equal(key[:len(keys)], keys) && !seen[key[len(keys)]] {
				names, seen[key[len(keys)]] = append(names, key[len(keys)]), true
			}
		}
	}
	return names
}

const maxTOMLDepth = 64

var tomlStringOrComment = regexp.MustCompile(`(?s)"""(\\.|[^\\])*?"""+|'''.*?'''+|"(\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)

// nestsTooDeep comes before the parser, which has no limit, and takes memory by the square of the depth.
func nestsTooDeep(text []byte) bool {
	depth, open := 0, []int{0}
	for _, b := range tomlStringOrComment.ReplaceAll(text, nil) {
		switch {
		case b == '.':
			depth++
		case b == '[' || b == '{':
			depth++
			open = append(open, depth)
		case strings.IndexByte("]},\n", b) >= 0:
			if b != ',' && b != '\n' && len(open) > 1 {
				open = open[:len(open)-1]
			}
			depth = open[len(open)-1]
		}
		if depth > maxTOMLDepth {
			return true
		}
	}
	return false
}
