import type { Agent } from "@sdk";

export function Evidence(_: { agent: Agent }) {
  return <p>UNWRITTEN</p>;
}
