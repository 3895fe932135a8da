import { chooseFolder, composeWorkspace } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { FolderPlus, Trees } from "lucide-react";
import type { ReactNode } from "react";
import { TryDemo } from "./TryDemo";

/** The first screen. Its children show which harnesses are ready. */
export function Welcome({ children }: { children: ReactNode }) {
  return (
    <div className="flex-1 overflow-y-auto px-6">
      <div className="mx-auto max-w-[640px] space-y-7 pt-[9vh] pb-10">
        <header>
          <Trees className="mb-3 size-8 text-accent" strokeWidth={1.5} />
          <h1 className="text-title font-semibold tracking-tight">Welcome to Spinney</h1>
          <p className="mt-1 text-prose text-soft">
            Run coding agents side by side, each in its own git worktree. Review what they did, and apply it when you
            are ready.
          </p>
        </header>
        <div className="grid grid-cols-2 gap-3">
          <Start
            title="Work on your code"
            text="Choose a git repository. Agents work in their own worktrees, not in your files."
          >
            <div className="flex flex-wrap gap-1.5">
              <Button look="primary" icon={FolderPlus} onClick={chooseFolder}>
                Add a folder…
              </Button>
              <Button look="quiet" onClick={composeWorkspace}>
                Several folders…
              </Button>
            </div>
          </Start>
          <Start
            title="Look around first"
            text="Scripted agents make real edits in a scratch repository. No account, no cost."
          >
            <TryDemo />
          </Start>
        </div>
        {children}
      </div>
    </div>
  );
}

function Start({ title, text, children }: { title: string; text: string; children: ReactNode }) {
  return (
    <div className="flex flex-col items-start card p-4">
      <h2 className="font-semibold">{title}</h2>
      <p className="mt-1 mb-3.5 flex-1 text-soft">{text}</p>
      {children}
    </div>
  );
}
