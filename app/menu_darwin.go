package main

import (
	"slices"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

var macModifiers = map[string]keys.Modifier{"Mod": keys.CmdOrCtrlKey, "Ctrl": keys.ControlKey, "Shift": keys.ShiftKey, "Alt": keys.OptionOrAltKey}

func (s *Shell) showMenu(bar MenuBar) { runtime.MenuSetApplicationMenu(s.attached(), s.macMenu(bar)) }

// macMenu keeps the system's own Edit and Window menus, which take no more items. Copy and paste work only through them.
func (s *Shell) macMenu(bar MenuBar) *menu.Menu {
	if len(bar.Menus) == 0 {
		return menu.NewMenuFromItems(menu.AppMenu(), menu.EditMenu(), menu.WindowMenu())
	}
	all := menu.NewMenuFromItems(menu.AppMenu())
	for _, each := range bar.Menus {
		switch each.Label {
		case "Edit":
			all.Append(menu.EditMenu())
			s.fill(all.AddSubmenu("Find"), each.Items)
		case "Window":
			s.fill(all.AddSubmenu("Tiles"), each.Items)
			all.Append(menu.WindowMenu())
		default:
			s.fill(all.AddSubmenu(each.Label), each.Items)
		}
	}
	return all
}

func (s *Shell) fill(list *menu.Menu, items []MenuItem) {
	for _, item := range items {
		if item.ID == "" {
			list.AddSeparator()
		} else {
			list.AddText(item.Label, accelerator(item), func(*menu.CallbackData) { s.chooseItem(item.ID) }).Disabled = !item.Enabled
		}
	}
}

// accelerator is live, as macOS shows no other kind. The web view is offered a ⌘ key first, and the menu gets only what the page leaves.
func accelerator(item MenuItem) *keys.Accelerator {
	modifiers, key := item.split()
	if !slices.Contains(modifiers, "Mod") {
		return nil
	}
	pressed := keys.Key(key)
	for _, name := range modifiers {
		pressed.Modifiers = append(pressed.Modifiers, macModifiers[name])
	}
	return pressed
}
