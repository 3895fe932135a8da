package main

import (
	"strings"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// showMenu sets no accelerators. Windows shows whatever follows a tab as an item's keys.
func (s *Shell) showMenu(bar MenuBar) {
	all := menu.NewMenu()
	for _, each := range bar.Menus {
		list := all.AddSubmenu(each.Label)
		if each.Label == "File" {
			each.Items = append(each.Items, MenuItem{}, closeItem)
		}
		for _, item := range each.Items {
			if item.ID == "" {
				list.AddSeparator()
				continue
			}
			label := strings.ReplaceAll(item.Label, "&", "&&") + "\t" + strings.Replace(item.Keys, "Mod", "Ctrl", 1)
			list.AddText(label, nil, func(*menu.CallbackData) { s.chooseItem(item.ID) }).Disabled = !item.Enabled
		}
	}
	runtime.MenuSetApplicationMenu(s.attached(), all)
}
