import type { Agent } from "@sdk";

export function Subagents(_: { agent: Agent }) {
  return <p>UNWRITTEN</p>;
}
