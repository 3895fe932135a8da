import { errorFromResponse, unreachable } from "./errors";

/** Where a daemon listens, and the token that it accepts. */
export interface Endpoint {
  url: string;
  token: string;
}

const keyHeader = "Idempotency-Key";
const retryDelaysMs = [100, 400];

/**
 * Sends a request, and throws an ApiError unless it succeeds. A request that gets no answer is sent again;
 * a mutation keeps its idempotency key, so it takes effect at most once.
 */
export async function send(request: Request, token: string): Promise<Response> {
  if (token) request.headers.set("Authorization", `Bearer ${token}`);
  if (request.method !== "GET" && !request.headers.has(keyHeader)) request.headers.set(keyHeader, crypto.randomUUID());
  const response = await fetchWithRetries(request);
  if (!response.ok) throw await errorFromResponse(response);
  return response;
}

async function fetchWithRetries(request: Request): Promise<Response> {
  for (let attempt = 0; ; attempt++) {
    try {
      // A clone follows the signal only weakly, and stops once the original has been collected.
      return await fetch(request.clone(), { signal: request.signal });
    } catch {
      request.signal.throwIfAborted();
      const delay = retryDelaysMs[attempt];
      if (delay === undefined) throw unreachable();
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}
