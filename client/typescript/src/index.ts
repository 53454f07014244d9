export { Holdfast } from "./client.js";
export type { Body, CallOptions, Memory, Options, Recalled, Reply, Route } from "./client.js";
export { ApiError, HoldfastError, NotConfigured, Unreachable } from "./errors.js";
export type { components, paths } from "./schema.js";
