import type { Agent } from "@sdk";

export function Checks(_: { agent: Agent }) {
  return <p>UNWRITTEN</p>;
}
