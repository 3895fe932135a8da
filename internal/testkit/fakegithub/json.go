package fakegithub

import (
	"maps"
	"strings"
	"time"
)

type object = map[string]any

// founded is the time of whatever no test dates.
const founded = "2020-01-01T00:00:00Z"

func with(first object, others ...object) object {
	for _, other := range others {
		maps.Copy(first, other)
	}
	return first
}

// all gives one value to each of some names.
func all(value any, names string) object {
	fields := object{}
	for name := range strings.FieldsSeq(names) {
		fields[name] = value
	}
	return fields
}

// links makes the NAME_url fields that the description requires and no client here follows.
func links(base, names string) object {
	fields := object{}
	for name := range strings.FieldsSeq(names) {
		fields[name+"_url"] = base + "/" + name
	}
	return fields
}

func hrefs(base, names string) object { return all(object{"href": base}, names) }

// orNull is how GitHub writes what is empty.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func stamp(at time.Time) any {
	if at.IsZero() {
		return nil
	}
	return at.UTC().Format(time.RFC3339)
}

func each[T any](items []T, write func(T) object) []object {
	written := make([]object, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return written
}

func (s *Server) apiURL(path string) string { return s.URL + "/api/v3/" + path }
