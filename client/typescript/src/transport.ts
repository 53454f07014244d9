// HTTP with one deadline for a whole call, and retries only where they cannot double anything.

import { ApiError, HoldfastError, Unreachable } from "./errors.js";
import type { Location } from "./location.js";

const FIRST_PAUSE = 100;
const CLEARS_SOON = [408, 429, 502, 503, 504];
const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"];

export interface Call {
  method: string;
  path: string;
  query?: object;
  body?: unknown;
  key?: string;
  repeatable: boolean;
  signal?: AbortSignal;
}

class NeverSent extends Unreachable {}

export async function send(server: Location, call: Call, timeout: number, retries: number): Promise<unknown> {
  const deadline = performance.now() + timeout;
  const expiry = AbortSignal.timeout(Math.ceil(timeout));
  const request = requestFor(server, call, call.signal ? AbortSignal.any([call.signal, expiry]) : expiry);
  for (let failed = 0; ; failed++) {
    try {
      return await attempt(server, ...request);
    } catch (error) {
      call.signal?.throwIfAborted();
      if (expiry.aborted) {
        throw new Unreachable(`The server at ${server.url} did not answer within ${Math.ceil(timeout)} ms.`);
      }
      const pause = FIRST_PAUSE * 2 ** failed;
      if (failed >= retries || !mayRetry(call, error) || performance.now() + pause >= deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

function mayRetry(call: Call, error: unknown): boolean {
  if (error instanceof NeverSent) return true;
  return call.repeatable && (error instanceof ApiError ? CLEARS_SOON.includes(error.status) : true);
}

function requestFor(server: Location, call: Call, signal: AbortSignal): [URL, RequestInit] {
  const url = new URL(`${server.url}/api/v1/${call.path}`);
  for (const [name, given] of Object.entries(call.query ?? {})) {
    for (const value of [given].flat()) {
      if (value !== undefined && value !== null) url.searchParams.append(name, String(value));
    }
  }
  const headers = new Headers({ Authorization: `Bearer ${server.token}` });
  if (call.key) headers.set("Idempotency-Key", call.key);
  if (call.body !== undefined) headers.set("Content-Type", "application/json");
  return [url, { method: call.method, headers, body: JSON.stringify(call.body), redirect: "manual", signal }];
}

async function attempt(server: Location, url: URL, request: RequestInit): Promise<unknown> {
  let response: Response, content: string;
  try {
    response = await fetch(url, request);
    content = await response.text();
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as Error & { code?: string };
    throw NEVER_SENT.includes(cause.code ?? "")
      ? new NeverSent(`Cannot reach the server at ${server.url}: ${cause.code}.`, { cause })
      : new Unreachable(`The connection to ${server.url} broke: ${cause.message}.`, { cause });
  }
  const reply = parsed(content);
  if (!response.ok) throw refusal(server, response, reply);
  if (!reply) throw new Unreachable(`What answers at ${server.url} is not Holdfast: its reply is not JSON.`);
  return reply;
}

type Reply = { error?: { code?: string; message?: string } } | undefined;

function parsed(content: string): Reply {
  try {
    return JSON.parse(content);
  } catch {
    return undefined;
  }
}

function refusal(server: Location, response: Response, reply: Reply): HoldfastError {
  const { code, message } = reply?.error ?? {};
  if (code && message) return new ApiError(response.status, code, message);
  const elsewhere = response.headers.get("Location");
  const advice = elsewhere ? ` It points to ${elsewhere}: use that address.` : "";
  return new ApiError(response.status, "http_error", `The server at ${server.url} answered ${response.status}.${advice}`);
}
