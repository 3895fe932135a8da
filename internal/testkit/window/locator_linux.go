package window

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/stretchr/testify/require"
)

//go:embed locate.js
var locateScript string

// Locator finds a visible element as a person would, inside open shadow roots too.
// Text matches in part and in any case; one in a dialog wins, then a whole match, and then the first in the page.
type Locator struct {
	By   string `json:"by"`
	Role string `json:"role,omitempty"`
	Text string `json:"text"`
}

// Role finds an element by its ARIA role and its name. An empty name matches any.
func Role(role, name string) Locator { return Locator{By: "role", Role: role, Text: name} }

// Label finds an element by its label or placeholder.
func Label(text string) Locator { return Locator{By: "label", Text: text} }

// Text finds the innermost element that holds the text.
func Text(text string) Locator { return Locator{By: "text", Text: text} }

func (w *Window) locate(method string, l Locator) string {
	w.t.Helper()
	query, err := json.Marshal(l)
	require.NoError(w.t, err)
	return fmt.Sprintf("(%s)(%s).%s()", locateScript, query, method)
}

func (w *Window) waitOn(method string, l Locator, result any) {
	w.t.Helper()
	poll(w.t, fmt.Sprintf("%+v", l), func() error { return w.page.evaluate(w.locate(method, l), result) })
}

// WaitFor waits for the element and returns its text.
func (w *Window) WaitFor(l Locator) (text string) {
	w.t.Helper()
	w.waitOn("text", l, &text)
	return text
}

// WaitForNo waits until there is no such element.
func (w *Window) WaitForNo(l Locator) {
	w.t.Helper()
	w.waitOn("absent", l, new(any))
}

// Click waits until the element is enabled, still and uncovered, clicks it with the real pointer, and waits for the click to arrive.
func (w *Window) Click(l Locator) {
	w.t.Helper()
	w.moveTo(w.Centre(l), "mousedown", "1")
	w.release()
}

// Fill clicks a text field, replaces what it holds with real key presses, and waits for them to arrive.
func (w *Window) Fill(l Locator, text string) {
	w.t.Helper()
	w.Click(l)
	w.Press("ctrl+a", "BackSpace")
	w.Type(text)
	quoted, err := json.Marshal(text)
	require.NoError(w.t, err)
	w.WaitUntil("document.activeElement.value === " + string(quoted))
}
