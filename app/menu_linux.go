package main

// #include "gtk_linux.h"
import "C"

import (
	"regexp"
	"slices"
	"strings"
	"unsafe"
)

// editPrefix is followed by the name of one of WebKit's editing commands.
const editPrefix = "edit:"

var editItems = []MenuItem{
	{editPrefix + "Undo", "Undo", "Mod+Z", true},
	{editPrefix + "Redo", "Redo", "Mod+Shift+Z", true},
	{},
	{editPrefix + "Cut", "Cut", "Mod+X", true},
	{editPrefix + "Copy", "Copy", "Mod+C", true},
	{editPrefix + "Paste", "Paste", "Mod+V", true},
	{editPrefix + "SelectAll", "Select all", "Mod+A", true},
	{},
}

// menuStyle dresses the bar as part of the page, whatever GTK's theme is. Each $name is one of the page's colours.
const menuStyle = `
menubar { background: $sidebar; color: $soft; border: none; box-shadow: inset 0 -1px $line; padding: 2px 6px 3px; font-size: 13px; }
menubar > menuitem { padding: 2px 9px; border: none; border-radius: 6px; color: $soft; }
menubar > menuitem:hover { background: $selected; color: $ink; box-shadow: none; }
menubar menu { background: $raised; color: $ink; border: 1px solid $line; padding: 4px; font-size: 13px; }
menubar menu menuitem { padding: 4px 9px; border-radius: 6px; color: $ink; text-shadow: none; }
menubar menu menuitem:hover { background: $selected; }
menubar menu menuitem accelerator { color: $faint; margin-left: 24px; }
menubar menu menuitem:disabled label, menubar menu menuitem:disabled accelerator { color: alpha($faint, 0.6); }
menubar menu separator { background: $line; margin: 4px 0; }`

var (
	colourName = regexp.MustCompile(`\$[a-z]+`)
	rgbColour  = regexp.MustCompile(`^rgb\(\d+, \d+, \d+\)$`)
)

// showMenu builds the bar itself. The one that Wails builds cannot change, and takes its keys before the page sees them.
func (s *Shell) showMenu(bar MenuBar) {
	style := colourName.ReplaceAllStringFunc(menuStyle, func(name string) string {
		if colour := bar.Colours[name[1:]]; rgbColour.MatchString(colour) {
			return colour
		}
		return "grey"
	})
	onMainThread(func() {
		var texts cStrings
		defer texts.free()
		C.style_menu_bar(texts.of(style), cBool(len(bar.Menus) > 0))
		for _, menu := range bar.Menus {
			items := withOwnItems(menu)
			var ids []string
			for _, item := range items {
				ids = append(ids, item.ID)
			}
			list := C.menu_to_fill(texts.of(menu.Label), texts.of(strings.Join(ids, " ")))
			for place, item := range items {
				modifiers, key := item.split()
				has := func(name string) bool { return slices.Contains(modifiers, name) }
				C.put_menu_item(list, C.int(place), texts.of(item.ID), texts.of(item.Label), cBool(item.Enabled),
					texts.of(strings.Replace(key, "Enter", "Return", 1)), cBool(has("Mod") || has("Ctrl")), cBool(has("Shift")), cBool(has("Alt")))
			}
		}
	})
}

func withOwnItems(menu Menu) []MenuItem {
	switch menu.Label {
	case "File":
		return append(menu.Items, MenuItem{}, closeItem)
	case "Edit":
		return slices.Concat(editItems, menu.Items)
	default:
		return menu.Items
	}
}

//export menuItemChosen
func menuItemChosen(id *C.char) {
	if name := C.GoString(id); strings.HasPrefix(name, editPrefix) {
		var texts cStrings
		defer texts.free()
		C.edit_in_page(texts.of(name[len(editPrefix):]))
	} else {
		go gtkShell.Load().chooseItem(name)
	}
}

// cStrings frees the strings that were made for some calls.
type cStrings []*C.char

func (all *cStrings) of(text string) *C.char {
	*all = append(*all, C.CString(text))
	return (*all)[len(*all)-1]
}

func (all *cStrings) free() {
	for _, text := range *all {
		C.free(unsafe.Pointer(text))
	}
}

func cBool(value bool) C.gboolean {
	if value {
		return 1
	}
	return 0
}
