import { DefinitionDialog } from "./DefinitionDialog";
import { useSubagentDialog } from "./dialogs";
import { StartDialog } from "./StartDialog";

export function SubagentDialogs() {
  const { open } = useSubagentDialog();
  if (!open) return null;
  return open.kind === "start" ? <StartDialog {...open} /> : <DefinitionDialog {...open} />;
}
