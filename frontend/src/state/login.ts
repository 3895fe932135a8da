import { createClient, type Endpoint } from "@sdk";
import { href } from "./route";
import { storage } from "./storage";

const tokenKey = "spinney.token";
let token = storage.getItem(tokenKey) ?? "";

/** The daemon that served this page. The token is empty until a login link has been used. */
export function browserEndpoint(): Endpoint {
  return { url: location.origin, token };
}

export function isLoginLink(hash: string): boolean {
  return hash.startsWith("#login=");
}

/** Trades the code in the address for a token, and takes it out of the address and the history. */
export async function redeemLoginLink(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const id = link.get("agent");
  history.replaceState(null, "", href(id ? { screen: "agent", id } : { screen: "new" }));
  ({ token } = await createClient({ url: location.origin, token: "" }).login(link.get("login") ?? ""));
  storage.setItem(tokenKey, token);
}
