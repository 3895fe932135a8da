import { startParallelDemo } from "@/state/demo";
import { useWorkspaces } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Workflow } from "lucide-react";

/** Leads from the demo's first sample to its second, until that has been started. */
export function DemoOffer({ agent }: { agent: Agent }) {
  const offered = useWorkspaces((all) => {
    const demos = all.filter(({ demo }) => demo);
    return demos.length === 1 && demos[0]?.id === agent.workspace && demos[0].name === "demo-shop";
  });
  const { mutate, isPending } = useMutation({ mutationFn: startParallelDemo });
  if (!offered || agent.status !== "done") return null;
  return (
    <div className="flex items-center gap-2 card py-1.5 pr-1.5 pl-3.5">
      <Workflow className="text-faint" />
      <p className="min-w-0 flex-1 text-small text-soft">The demo also has a plan, a best of 3 and a clash.</p>
      <Button small busy={isPending} onClick={() => mutate()}>
        Show parallel work
      </Button>
    </div>
  );
}
