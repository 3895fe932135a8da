package fakegithub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
)

// Edition names one of the descriptions of the REST API.
type Edition string

// The editions.
const (
	DotCom     Edition = "api.github.com"
	Enterprise Edition = "ghes-3.19"
)

var descriptions = map[Edition]func() (*description, error){
	DotCom:     sync.OnceValues(func() (*description, error) { return describe(DotCom) }),
	Enterprise: sync.OnceValues(func() (*description, error) { return describe(Enterprise) }),
}

// start is the folder that the test began in, in case it moves.
var start, _ = os.Getwd()

// published reads a file of one of GitHub's packages, which are installed in build/github.
func published(name string) ([]byte, error) {
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if content, err := os.ReadFile(filepath.Join(dir, "build/github/node_modules/@octokit", name)); err == nil {
			return content, nil
		}
	}
	return nil, errors.New("the descriptions of GitHub's APIs are not installed. Run make test-go, or npm ci --ignore-scripts in build/github")
}

// describe loads the server's operations, and what they refer to. To parse all 13 MB would take many seconds.
func describe(edition Edition) (*description, error) {
	text, err := published("openapi/generated/" + string(edition) + ".json")
	if err != nil {
		return nil, err
	}
	top := members(text, 1)
	x := extract{source: map[string]map[string][]byte{}, components: map[string]object{}}
	for kind, section := range members(top["components"], 2) {
		x.source[kind], x.components[kind] = members(section, 3), object{}
	}
	allPaths, paths := members(top["paths"], 2), map[string]object{}
	for _, op := range operations {
		method := strings.ToLower(op.method)
		found := x.take(op.id, members(allPaths[op.path], 3)[method])
		if found["operationId"] != op.id {
			return nil, fmt.Errorf("%s does not describe %s %s as %s", edition, op.method, op.path, op.id)
		}
		paths[op.path] = with(object{method: found}, paths[op.path])
	}
	if x.err != nil {
		return nil, x.err
	}
	small, err := json.Marshal(object{"openapi": "3.0.3", "paths": paths, "components": x.components})
	if err != nil {
		return nil, err
	}
	doc, err := openapi3.NewLoader().LoadFromData(small)
	return &description{doc}, err
}

// members splits an indented JSON object by its indentation alone, without parsing the values.
func members(text []byte, depth int) map[string][]byte {
	found := map[string][]byte{}
	indent := "\n" + strings.Repeat("  ", depth)
	text = text[:max(bytes.LastIndexByte(text, '}'), 0)]
	for _, member := range bytes.Split(text, []byte(indent+`"`))[1:] {
		name, value, _ := bytes.Cut(member, []byte(`": `))
		found[string(name)] = bytes.TrimRight(value, ", \n")
	}
	return found
}

// extract gathers the components that some operations refer to.
type extract struct {
	source     map[string]map[string][]byte
	components map[string]object
	err        error
}

func (x *extract) take(name string, text []byte) object {
	var node object
	if err := json.Unmarshal(text, &node); err != nil {
		x.err = errors.Join(x.err, fmt.Errorf("reading the description of %s: %w", name, err))
	}
	x.visit(node, "")
	return node
}

// visit drops the prose, follows references, and forbids fields that are not described: the descriptions allow
// them, which would hide a misspelt one.
func (x *extract) visit(node any, under string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			x.visit(item, under)
		}
	case object:
		if under == "properties" { // its keys are names, whatever they look like
			for _, field := range node {
				x.visit(field, "")
			}
			return
		}
		for key, value := range node {
			switch {
			case key == "description", key == "title", key == "example", key == "examples", strings.HasPrefix(key, "x-"):
				delete(node, key)
			case key == "$ref":
				x.follow(value.(string))
			default:
				x.visit(value, key)
			}
		}
		if node["properties"] != nil && node["additionalProperties"] == nil && under != "allOf" {
			node["additionalProperties"] = false
		}
	}
}

func (x *extract) follow(ref string) {
	kind, name, _ := strings.Cut(strings.TrimPrefix(ref, "#/components/"), "/")
	if _, seen := x.components[kind][name]; !seen {
		x.components[kind][name] = nil
		x.components[kind][name] = x.take(ref, x.source[kind][name])
	}
}
