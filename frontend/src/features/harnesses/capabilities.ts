import type { Capabilities } from "@sdk";

const names: Record<keyof Capabilities, string> = {
  steer: "Steering mid-turn",
  resume: "Resumes after a restart",
  resumeElsewhere: "Resumes in another folder",
  fork: "Side questions in context",
  roots: "Several roots",
  mcp: "MCP servers",
  images: "Images",
  cost: "Reports cost",
  tokens: "Reports tokens",
  context: "Reports context",
};

/** Every capability in one order, so that harnesses can be compared. */
export function listCapabilities(capabilities: Capabilities): { name: string; has: boolean }[] {
  return Object.entries(names).map(([key, name]) => ({ name, has: capabilities[key as keyof Capabilities] }));
}
