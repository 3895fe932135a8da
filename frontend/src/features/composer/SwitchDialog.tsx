import { isInTurn } from "@/state/agentFacts";
import { stored, updateAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { harnessStates } from "@/state/harnessFacts";
import { usePreferences } from "@/state/preferences";
import { useHarnesses } from "@/state/queries";
import { href } from "@/state/route";
import { useWorkspaces } from "@/state/workspaces";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Picker } from "@/ui/Picker";
import { Problem } from "@/ui/Problem";
import type { Agent } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useState } from "react";
import { describeReady, harnessChoice, offeredHarnesses } from "./choices";
import { ModelPicker } from "./pickers";

interface SwitchDialogProps {
  agent: Agent;
  /** The agent carries on with its unfinished turn once it has switched. */
  andContinue?: boolean;
  onClose: () => void;
}

export function SwitchDialog({ agent, andContinue, onClose }: SwitchDialogProps) {
  const workspace = useWorkspaces().find(({ id }) => id === agent.workspace);
  const offered = offeredHarnesses(useHarnesses().data ?? [], workspace).filter(
    ({ name, terminal }) => !terminal || name === agent.harness,
  );
  const lastModels = usePreferences(({ models }) => models);
  const [before] = useState({ harness: agent.harness, model: agent.model });
  const [choice, setChoice] = useState(before);
  const harness = offered.find(({ name }) => name === choice.harness);
  const sameHarness = choice.harness === before.harness;
  const mustWait = !sameHarness && isInTurn(agent);
  const ready = harness?.state === "ready" && !mustWait && (!sameHarness || choice.model !== before.model);
  const change = useMutation({
    mutationFn: async () => {
      const update = { harness: choice.harness === agent.harness ? undefined : choice.harness };
      // A terminal's permissions chose only its sandbox, and would let another harness do everything unasked.
      const permissions = agent.terminal && agent.permissions === "auto" ? "edits" : undefined;
      await updateAgent(agent.id, { ...update, permissions, model: choice.model || undefined });
      if (andContinue) await stored(api().continueAgent(agent.id));
    },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Switch harness or model"
      description="The agent keeps its conversation, files and queue."
      onClose={onClose}
      onSubmit={() => ready && !change.isPending && change.mutate()}
      busy={change.isPending}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!ready} busy={change.isPending}>
            {andContinue ? "Switch and continue" : "Switch"}
          </Button>
        </>
      }
    >
      <div className="flex gap-1.5 *:h-[30px] *:border">
        <Picker
          name="Harness"
          icon={Bot}
          value={choice.harness}
          choices={offered.map(harnessChoice)}
          onChange={(name) =>
            setChoice(name === before.harness ? before : { harness: name, model: lastModels[name] ?? "" })
          }
        />
        {harness?.state === "ready" && !harness.terminal && (
          <ModelPicker
            key={choice.harness}
            harness={choice.harness}
            value={choice.model}
            onChange={(model) => setChoice({ ...choice, model })}
          />
        )}
      </div>
      <div aria-live="polite" className="space-y-1 text-small text-faint">
        {harness?.state === "ready" && <p>{describeReady(harness)}</p>}
        {harness && harness.state !== "ready" && (
          <p className="text-needs-you">
            {harnessStates[harness.state]}.{" "}
            <a href={href({ screen: "settings", tab: "harnesses" })} className="underline underline-offset-2">
              Set up harnesses
            </a>
          </p>
        )}
        {!sameHarness && <p>The new harness is given Spinney's record of the conversation.</p>}
        {mustWait && (
          <p className="text-needs-you">A harness changes only between turns. Stop this one, or let it end.</p>
        )}
      </div>
      <Problem error={change.error} />
    </Dialog>
  );
}
