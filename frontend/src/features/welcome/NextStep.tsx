import { useAgents } from "@/state/agents";
import { chooseFolder, useWorkspaces } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { FolderPlus } from "lucide-react";
import { TryDemo } from "./TryDemo";

/** For someone who took one way in from the welcome screen, keeps the other within reach. */
export function NextStep() {
  const onlyDemo = useWorkspaces((all) => all.every(({ demo }) => demo));
  const noAgents = useAgents(({ byId }) => byId.size === 0);
  if (!onlyDemo && !noAgents) return null;
  return (
    <div className="mt-8 flex items-center justify-between gap-4 border-t pt-4 pl-0.5 text-soft">
      {onlyDemo ? "Ready to work on your own code?" : "Want to see agents at work first, at no cost?"}
      {onlyDemo ? (
        <Button icon={FolderPlus} onClick={chooseFolder}>
          Add a folder…
        </Button>
      ) : (
        <TryDemo />
      )}
    </div>
  );
}
