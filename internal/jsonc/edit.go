package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Set gives the member at a path of keys a value, and changes no other text. An object that
// replaces one is set member by member, so that the comments inside it stay.
func (d *Document) Set(keys []string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	parent, at, depth := d.locate(keys)
	var members map[string]json.RawMessage
	if at >= 0 && depth == len(keys)-1 && json.Unmarshal(encoded, &members) == nil {
		if old, ok := membersOf(parent)[at].Value.Value.(*hujson.Object); ok {
			return d.setMembers(keys, old, members)
		}
	}
	for _, key := range slices.Backward(keys[depth+1:]) {
		encoded, _ = json.Marshal(map[string]json.RawMessage{key: encoded}) // valid already
	}
	if parent.Value.Kind() != '{' {
		return d.errorAtOffset(parent.StartOffset, "the file needs an object in { } here")
	}
	if at < 0 {
		name, _ := json.Marshal(keys[depth]) // a string
		return d.insert(parent, string(name)+": "+spaced(encoded))
	}
	old := membersOf(parent)[at].Value
	return d.apply(splice{old.StartOffset, old.EndOffset, spaced(encoded)})
}

func (d *Document) setMembers(keys []string, old *hujson.Object, members map[string]json.RawMessage) (err error) {
	var gone []string
	for _, member := range old.Members {
		if name := nameOf(member); members[name] == nil {
			gone = append(gone, name)
		}
	}
	for _, name := range gone {
		err = errors.Join(err, d.Delete(append(slices.Clip(keys), name)))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		err = errors.Join(err, d.Set(append(slices.Clip(keys), name), members[name]))
	}
	return err
}

// Delete removes the member at a path of keys, if there is one. The comments around it stay.
func (d *Document) Delete(keys []string) error {
	parent, at, depth := d.locate(keys)
	if at < 0 || depth < len(keys)-1 {
		return nil
	}
	members := membersOf(parent)
	cut := splice{from: members[at].Name.StartOffset, to: members[at].Value.EndOffset}
	var more []splice
	if comma, found := d.commaAfter(members[at]); found && comma == cut.to {
		cut.to++
	} else if found {
		more = append(more, splice{from: comma, to: comma + 1})
	} else if at > 0 {
		comma, _ = d.commaAfter(members[at-1])
		more = append(more, splice{from: comma, to: comma + 1})
	}
	if indent, starts := d.indentAt(cut.from); starts && d.text[cut.to] == '\n' {
		cut.from, cut.to = cut.from-len(indent), cut.to+1
	} else if !starts && d.text[cut.from-1] == ' ' {
		cut.from--
	}
	if err := d.apply(append(more, cut)...); err != nil {
		return err
	}
	return d.Delete(keys) // the key may be there twice
}

// locate follows keys as far as they lead. It returns the last object on the way, the index there of keys[depth] or -1, and depth.
func (d *Document) locate(keys []string) (parent *hujson.Value, at, depth int) {
	for parent = &d.root; ; depth++ {
		at = -1
		members := membersOf(parent)
		for i, member := range members {
			// The decoder takes the last, and a setting's name in any case.
			if name := nameOf(member); name == keys[depth] || (depth == 0 && strings.EqualFold(name, keys[0])) {
				at = i
			}
		}
		if at < 0 || depth == len(keys)-1 || members[at].Value.Value.Kind() != '{' {
			return parent, at, depth
		}
		parent = &members[at].Value
	}
}

func membersOf(value *hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// insert adds a last member, in the layout of the one before it.
func (d *Document) insert(parent *hujson.Value, member string) error {
	members, closing := membersOf(parent), parent.EndOffset-1
	end := len(bytes.TrimRight(d.text[:closing], " \t\n"))
	if len(members) == 0 {
		outer, _ := d.indentAt(parent.StartOffset)
		return d.apply(splice{end, closing, "\n" + outer + "  " + member + "\n" + outer})
	}
	last := members[len(members)-1]
	indent, ownLine := d.indentAt(last.Name.StartOffset)
	afterLast := last.Value.EndOffset
	if !ownLine {
		return d.apply(splice{afterLast, afterLast, ", " + member})
	}
	if _, trailing := d.commaAfter(last); trailing {
		return d.apply(splice{end, end, "\n" + indent + member + ","})
	}
	return d.apply(splice{end, end, "\n" + indent + member}, splice{afterLast, afterLast, ","})
}

func (d *Document) commaAfter(member hujson.ObjectMember) (offset int, found bool) {
	offset = member.Value.EndOffset + len(member.Value.AfterExtra)
	return offset, d.text[offset] == ','
}

// indentAt returns the indent of the line that holds offset, and whether only that comes before it.
func (d *Document) indentAt(offset int) (indent string, starts bool) {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	rest := bytes.TrimLeft(line, " \t")
	return string(line[:len(line)-len(rest)]), len(rest) == 0
}

type splice struct {
	from, to int
	text     string
}

func (d *Document) apply(splices ...splice) error {
	slices.SortStableFunc(splices, func(a, b splice) int { return b.from - a.from })
	text := d.text
	for _, s := range splices {
		text = slices.Concat(text[:s.from], []byte(s.text), text[s.to:])
	}
	changed, err := parse(text)
	if err == nil {
		*d = *changed
	}
	return err
}

// spaced writes JSON on one line, as a person would.
func spaced(encoded []byte) string {
	var lines bytes.Buffer
	_ = json.Indent(&lines, encoded, "", "") // valid already
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(lines.String())
}
