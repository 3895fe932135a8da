package main

import (
	"strings"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// MenuBar is the menus as the page describes them, so their labels and keys are those of its commands.
type MenuBar struct {
	Menus []Menu `json:"menus"`
	// Colours are those of the page's theme, as CSS, by the names of its tokens.
	Colours map[string]string `json:"colours"`
}

// Menu is one title in the bar.
type Menu struct {
	Label string     `json:"label"`
	Items []MenuItem `json:"items"`
}

// MenuItem is one of the page's commands or, with no ID, a separator.
type MenuItem struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Keys, such as "Mod+Shift+P", are for show. The page hears them itself, and knows when they belong to a terminal or a dialog.
	Keys    string `json:"keys"`
	Enabled bool   `json:"enabled"`
}

// closeItem is carried out here, since a page cannot close its window.
var closeItem = MenuItem{ID: "window:close", Label: "Close the window", Enabled: true}

// SetMenu shows the menus, in place of those before.
func (s *Shell) SetMenu(bar MenuBar) { s.showMenu(bar) }

func (s *Shell) chooseItem(id string) {
	if id == closeItem.ID {
		runtime.Quit(s.attached())
	} else {
		runtime.EventsEmit(s.attached(), "spinney:menu", id)
	}
}

// split parts an item's keys into its modifiers and its key.
func (item MenuItem) split() (modifiers []string, key string) {
	parts := strings.Split(item.Keys, "+")
	return parts[:len(parts)-1], parts[len(parts)-1]
}
