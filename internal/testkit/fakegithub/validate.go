package fakegithub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// description is the part of GitHub's OpenAPI description that the server has operations for.
type description struct{ doc *openapi3.T }

// general has the statuses that GitHub's manual gives for any operation, which the description lists for only some.
var general = []int{
	http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusUnauthorized, http.StatusForbidden,
	http.StatusNotFound, http.StatusBadGateway,
}

func (d *description) input(op operation, r *http.Request) *openapi3filter.RequestValidationInput {
	item := d.doc.Paths.Value(op.path)
	route := &routers.Route{Spec: d.doc, Path: op.path, PathItem: item, Method: op.method, Operation: item.GetOperation(op.method)}
	values := map[string]string{}
	for _, parameter := range route.Operation.Parameters {
		if parameter.Value.In == openapi3.ParameterInPath {
			values[parameter.Value.Name] = r.PathValue(parameter.Value.Name)
		}
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string { return fmt.Sprint(err.JSONPointer(), " ", err.Reason) })
	return &openapi3filter.RequestValidationInput{Request: r, PathParams: values, Route: route, Options: options}
}

func (d *description) checkRequest(op operation, r *http.Request, body []byte) error {
	if r.UserAgent() == "" {
		return errors.New("it has no User-Agent")
	}
	if op.id == graphQL.id {
		_, err := parseGraph(body)
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	input := d.input(op, r)
	if len(body) > 0 && input.Route.Operation.RequestBody == nil {
		return fmt.Errorf("%s takes no body", op.id)
	}
	for name := range r.URL.Query() {
		if input.Route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("%s has no parameter %q", op.id, name)
		}
	}
	return openapi3filter.ValidateRequest(r.Context(), input)
}

func (d *description) checkReply(op operation, r *http.Request, status int, header http.Header, body []byte) error {
	if op.id == graphQL.id && status == http.StatusOK {
		return nil // project has held it to the schema
	}
	if slices.Contains(general, status) {
		var value any
		if err := json.Unmarshal(body, &value); err != nil {
			return err
		}
		return d.doc.Components.Schemas["basic-error"].Value.VisitJSON(value)
	}
	request := d.input(op, r)
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: status, Header: header, Body: io.NopCloser(bytes.NewReader(body)), Options: request.Options,
	})
}
