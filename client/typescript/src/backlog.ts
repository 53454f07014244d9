// Writes that wait, in memory, for a server that was down. Each can be repeated without harm.

import type { Holdfast } from "./client.js";
import { HoldfastError } from "./errors.js";
import { process } from "./location.js";

const MOST_BYTES = 16 * 2 ** 20;
const ENTRY_BYTES = 1000;

export interface Write {
  api: Holdfast;
  send(api: Holdfast): Promise<unknown>;
  what: string;
  size: number;
  warn(message: string): void;
}

const waiting = new Set<Write>();
let bytes = 0;
let watchesExit = false;

export function keep(write: Write): void {
  waiting.add(write);
  bytes += write.size + ENTRY_BYTES;
  for (const oldest of waiting) {
    if (bytes <= MOST_BYTES) break;
    remove(oldest);
    oldest.warn(`Holdfast has been away for too long: ${oldest.what} is dropped.`);
  }
  if (!watchesExit) process?.once?.("beforeExit", sendTheRest);
  watchesExit = true;
}

/** Send a write after those that wait for the same server, all within the client's timeout. */
export async function send(write: Write): Promise<void> {
  const deadline = performance.now() + write.api.timeout;
  if (!(await drain(write.api, deadline)) || (await attempt(write, deadline)) !== "settled") keep(write);
}

async function sendTheRest(): Promise<void> {
  const tried: Holdfast[] = [];
  for (const { api } of [...waiting]) {
    if (tried.some((other) => api.connectsLike(other))) continue;
    tried.push(api);
    await drain(api, performance.now() + api.timeout);
  }
  const [lost] = waiting;
  lost?.warn(`Holdfast was not reached before exit: ${waiting.size} writes are lost.`);
}

/** False if the server is still away. A write that makes it fail holds up no other. */
async function drain(api: Holdfast, deadline: number): Promise<boolean> {
  for (const write of [...waiting].filter((each) => each.api.connectsLike(api))) {
    const result = await attempt(write, deadline);
    if (result === "away") return false;
    if (result === "settled") remove(write);
  }
  return true;
}

function remove(write: Write): void {
  if (waiting.delete(write)) bytes -= write.size + ENTRY_BYTES;
}

async function attempt(write: Write, deadline: number): Promise<"settled" | "failed" | "away"> {
  const timeout = deadline - performance.now();
  if (timeout <= 0) return "away";
  try {
    await write.send(write.api.withOptions({ timeout }));
    return "settled";
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    if (!error.mayClear) {
      write.warn(`Holdfast refused ${write.what}: ${error.message}`);
      return "settled";
    }
    write.warn(`Holdfast did not take ${write.what}, which will be sent again: ${error.message}`);
    return error.isOutage ? "away" : "failed";
  }
}
