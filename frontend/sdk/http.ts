import createFetchClient from "openapi-fetch";
import type { components, paths } from "./schema";
import { send, type Endpoint } from "./transport";

export type Schemas = components["schemas"];
export type Http = ReturnType<typeof createHttp>;

export function createHttp(endpoint: Endpoint) {
  const fetch = (request: Request) => send(request, endpoint.token);
  return { endpoint, ...createFetchClient<paths>({ baseUrl: endpoint.url, fetch }) };
}

export const byId = (id: string) => ({ params: { path: { id } } });
export const byName = (name: string) => ({ params: { path: { name } } });

export async function body<T>(call: Promise<{ data?: T }>): Promise<T> {
  const { data } = await call;
  if (data === undefined) throw new Error("The daemon's answer was empty.");
  return data;
}

export async function text(call: Promise<{ data?: string }>): Promise<string> {
  return (await call).data ?? "";
}
