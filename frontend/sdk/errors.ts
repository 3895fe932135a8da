import type { ErrorBody } from "./types";

/** A failed call. Beside the daemon's own codes there is "unreachable", for a call that got no answer. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly code: string;
  readonly paths: string[];
  readonly output: string | undefined;
  readonly retryAt: string | undefined;
  readonly forge: string | undefined;
  readonly host: string | undefined;

  constructor(body: ErrorBody) {
    super(body.message);
    this.code = body.code;
    this.paths = body.paths ?? [];
    this.output = body.output;
    this.retryAt = body.retryAt;
    this.forge = body.forge;
    this.host = body.host;
  }
}

export function unreachable(): ApiError {
  return new ApiError({ code: "unreachable", message: "The daemon did not answer. Try again once it is running." });
}

/** Describes anything that was thrown as an ApiError. */
export function asApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError({ code: "internal", message: thrown instanceof Error ? thrown.message : String(thrown) });
}

export async function errorFromResponse(response: Response): Promise<ApiError> {
  const body: unknown = await response.json().catch(() => undefined);
  if (isErrorBody(body)) return new ApiError(body);
  return new ApiError({ code: "internal", message: `The daemon answered with HTTP status ${response.status}.` });
}

function isErrorBody(body: unknown): body is ErrorBody {
  return typeof body === "object" && body !== null && "code" in body && "message" in body;
}
