import type { Choice } from "@/ui/Picker";
import type { Permissions } from "@sdk";

export const permissionChoices: Choice<Permissions>[] = [
  { value: "read-only", label: "Read only", detail: "Reads and searches. Edits and commands are denied." },
  { value: "ask", label: "Ask first", detail: "Asks before it edits a file or runs a command." },
  { value: "edits", label: "Allow edits", detail: "Edits its own checkout freely, and asks before commands." },
  { value: "auto", label: "Allow all", detail: "Never asks. Without a sandbox, commands run with all your rights." },
];
