package fakegithub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// graphSchema is loaded at the first query, and without its prose, which is most of it.
var graphSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := published("graphql-schema/schema.graphql")
	if err != nil {
		return nil, err
	}
	var bare []byte
	for i, part := range bytes.Split(text, []byte(`"""`)) {
		if i%2 == 0 {
			bare = append(bare, bytes.TrimRight(part, " \n")...)
		}
	}
	return gqlparser.LoadSchema(&ast.Source{Name: "schema.graphql", Input: string(bare)})
})

// graphRequest is a query or a mutation that the schema allows.
type graphRequest struct {
	schema    *ast.Schema
	operation *ast.OperationDefinition
	variables object
}

// resolver is a field that takes arguments. Any other is a plain value in an object.
type resolver func(arguments object) (any, error)

// refusal is an error that GitHub itself would give. Any other fails the test.
type refusal struct{ kind, message string }

func (r refusal) Error() string { return r.message }

func parseGraph(body []byte) (graphRequest, error) {
	schema, err := graphSchema()
	if err != nil {
		return graphRequest{}, err
	}
	var sent struct {
		Query     string
		Variables object
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&sent); err != nil {
		return graphRequest{}, err
	}
	document, problems := gqlparser.LoadQueryWithRules(schema, sent.Query, nil)
	if len(problems) > 0 {
		return graphRequest{}, problems
	}
	if len(document.Operations) != 1 {
		return graphRequest{}, errors.New("it must have one operation")
	}
	variables, err := validator.VariableValues(schema, document.Operations[0], sent.Variables)
	return graphRequest{schema, document.Operations[0], variables}, err
}

// pick returns the fields of an object that a query selects, each held to its type in the schema.
func (g graphRequest) pick(from object, selections ast.SelectionSet) (object, error) {
	picked := object{}
	for _, selection := range selections {
		field, plain := selection.(*ast.Field)
		if !plain {
			return nil, errors.New("fragments are not served")
		}
		value, served := from[field.Name]
		if !served {
			return nil, fmt.Errorf("%s.%s is not served", field.ObjectDefinition.Name, field.Name)
		}
		var err error
		if resolve, lazy := value.(resolver); lazy {
			value, err = resolve(field.ArgumentMap(g.variables))
		}
		if err == nil {
			picked[field.Alias], err = g.project(value, field.Definition.Type, field.SelectionSet)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	return picked, nil
}

func (g graphRequest) project(value any, wanted *ast.Type, selections ast.SelectionSet) (any, error) {
	definition := g.schema.Types[wanted.NamedType] // nil for a list
	fits := false
	switch value := value.(type) {
	case nil:
		fits = !wanted.NonNull
	case []object:
		if wanted.Elem == nil {
			break
		}
		items := make([]any, len(value))
		for i, item := range value {
			var err error
			if items[i], err = g.project(item, wanted.Elem, selections); err != nil {
				return nil, err
			}
		}
		return items, nil
	case object:
		if definition != nil && definition.IsCompositeType() {
			return g.pick(value, selections)
		}
	case bool:
		fits = wanted.NamedType == "Boolean"
	case int:
		fits = wanted.NamedType == "Int"
	case string:
		fits = definition != nil && (definition.EnumValues.ForName(value) != nil ||
			definition.Kind == ast.Scalar && !definition.OneOf("Boolean", "Int", "Float"))
	}
	if !fits {
		return nil, fmt.Errorf("%#v is no %s", value, wanted)
	}
	return value, nil
}
