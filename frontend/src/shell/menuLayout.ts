/** The native menus: groups of command IDs, with a separator between groups. Labels and keys come from the commands. */
export const menuLayout: Record<string, string[][]> = {
  File: [
    ["new-agent", "add-workspace"],
    ["open-file", "new-file", "save-file", "open-in-ide"],
    ["export-conversation"],
    ["settings"],
  ],
  Edit: [["search-files", "search-history", "filter-agents"]],
  View: [
    ["palette"],
    [
      "show-conversation",
      "show-changes",
      "show-files",
      "show-terminal",
      "show-preview",
      "show-checks",
      "show-plan",
      "show-pull",
      "show-desktop",
    ],
    ["approvals", "landing", "usage", "activity"],
    ["toggle-sidebar", "toggle-panel", "toggle-menu-bar"],
    ["theme-system", "theme-light", "theme-dark"],
  ],
  Agent: [
    ["next-needs-you", "previous-agent", "next-agent"],
    ["approve", "deny"],
    ["send-comments", "commit", "update-from-base", "apply", "promote"],
    ["move-to-cloud", "move-to-host", "move-to-local"],
    ["new-terminal", "run-script"],
  ],
  Window: [
    ["split-right", "split-down"],
    ["next-tile", "previous-tile", "expand-tile"],
    ["close-tile", "close-other-tiles"],
  ],
  Help: [["shortcuts"], ["test-notification"]],
};
