import type { Agent } from "@sdk";

export function BestOfScreen(_: { agent: Agent }) {
  return <p>UNWRITTEN</p>;
}
