import type { Agent } from "@sdk";

export function PlanView(_: { agent: Agent }) {
  return <p>UNWRITTEN</p>;
}
