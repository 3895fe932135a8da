/** A typed client for the daemon's /v1 API. It needs only fetch, so it runs in browsers and in Node. */
export { createClient, type Client } from "./client";
export { ApiError, asApiError } from "./errors";
export { followEvents, type FollowOptions } from "./events";
export type { Endpoint } from "./transport";
export type * from "./types";
export type * from "./files";
export type * from "./history";
export type * from "./notifications";
export type * from "./providers";
export type * from "./review";
export type * from "./runs";
export type * from "./terminals";
