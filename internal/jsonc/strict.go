package jsonc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// DecodeStrictly is Decode that refuses a key which is unknown, or there twice. It is for a type that holds no maps.
func (d *Document) DecodeStrictly(into any) error {
	if err := d.Decode(into); err != nil {
		return err
	}
	standard := d.root.Clone()
	standard.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(standard.Pack()))
	decoder.DisallowUnknownFields()
	unknown := decoder.Decode(into)
	for value := range d.root.All() {
		seen := map[string]bool{}
		for _, member := range membersOf(value) {
			name := nameOf(member)
			switch {
			case seen[strings.ToLower(name)]:
				return d.errorAtOffset(member.Name.StartOffset, fmt.Sprintf("%q is given twice", name))
			case unknown != nil && strings.HasSuffix(unknown.Error(), fmt.Sprintf(" %q", name)): // the decoder does not say where
				return d.errorAtOffset(member.Name.StartOffset, fmt.Sprintf("the field %q is unknown", name))
			}
			seen[strings.ToLower(name)] = true
		}
	}
	return unknown
}
