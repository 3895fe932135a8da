import { api } from "@/state/connection";
import { navigate } from "@/state/route";
import { chooseFolder } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { FolderPlus, Play, Trees } from "lucide-react";
import type { ReactNode } from "react";

/** The first screen. Its children show which harnesses are ready. */
export function Welcome({ children }: { children: ReactNode }) {
  const demo = useMutation({
    mutationFn: () => api().startDemo(),
    onSuccess: ({ agents: [first] }) => first && navigate({ screen: "agent", id: first.id }),
  });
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
            text="Choose a git repository. Agents get their own worktrees, so your files stay as they are."
          >
            <Button look="primary" icon={FolderPlus} onClick={chooseFolder}>
              Add a folder…
            </Button>
          </Start>
          <Start
            title="Look around first"
            text="Scripted agents make real edits in a scratch repository. No account, no cost."
          >
            <Button icon={Play} disabled={demo.isPending} onClick={() => demo.mutate()}>
              {demo.isPending ? "Starting the demo…" : "Try the demo"}
            </Button>
          </Start>
        </div>
        <Problem error={demo.error} />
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
