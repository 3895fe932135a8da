import { stored } from "@/state/agents";
import { api } from "@/state/connection";
import { canChangeHost } from "@/state/hostFacts";
import { cloudOrGuide, openMove } from "@/state/moving";
import { setPanel } from "@/state/panels";
import { navigate } from "@/state/route";
import { showToast } from "@/ui/toasts";
import type { Agent } from "@sdk";
import { hasImages } from "./images";

/** Starts a subagent in the default cloud. With none, it opens the guide, and the text stays in the box. */
export async function delegateToCloud({ id, harness }: Agent, prompt: string): Promise<boolean> {
  if (hasImages(id))
    throw new Error("A subagent's task takes no images. Remove them, or name a file that it can read.");
  const host = await cloudOrGuide(harness);
  if (!host) return false;
  const child = await stored(api().startSubagent(id, { prompt, host }));
  setPanel(id, { tab: "plan" });
  showToast({
    level: "done",
    title: `Started “${child.title}” for ${host}`,
    lines: ["This agent is told of its result."],
    action: { label: "Open", run: () => navigate({ screen: "agent", id: child.id }) },
  });
  return true;
}

/** Resolves to true once the agent is in the default cloud. */
export async function bringToCloud(agent: Agent): Promise<boolean> {
  const host = await cloudOrGuide(agent.harness);
  if (!host || agent.host === host) return Boolean(host);
  if (!canChangeHost(agent, undefined)) throw new Error("This agent cannot move now. Send the text without the &.");
  return openMove(agent, host);
}
