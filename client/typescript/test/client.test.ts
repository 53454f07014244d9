import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiError, Holdfast, NotConfigured, Unreachable } from "holdfast-client";
import { memory, newSpace, relay, texts } from "./support.js";

const OVEN = "The oven is serviced in March.";

test("a note is stored, recalled, forgotten and restored", async () => {
  const space = newSpace();
  const { id } = await memory.remember({ space, text: OVEN, metadata: { desk: "north" } });
  const recalled = await memory.recall({ space, query: "When is the oven serviced?" });
  assert.deepEqual(recalled.items.map((item) => [item.id, item.packed]), [[id, true]]);
  await memory.forget(id!);
  assert.deepEqual(await texts(space), []);
  await memory.restore(id!);
  assert.equal((await memory.request("GET", "memories/{id}", { path: { id: id! } })).text, OVEN);
  const { lanes } = await memory.request("GET", "lanes", { query: { space } });
  assert.deepEqual(lanes.map(({ lane, turns }) => [lane, turns]), [["typescript", 1]]);
});

test("memories follows every page, and a conversation may have any name", async () => {
  const [space, name] = [newSpace(), "slack/#a b?"];
  const said = [1, 2, 3, 4, 5].map((n) => `Crate ${n} is on shelf ${n}.`);
  await memory.capture({ space, conversation: name, messages: said.map((content) => ({ role: "user", content })) });
  assert.deepEqual(await texts(space), said);
  await memory.reset({ space, conversation: name });
  const rehydrated = await memory.request("GET", "conversations/{name}/messages", { path: { name }, query: { space } });
  assert.match(JSON.stringify(rehydrated.messages), /Crate 5/);
});

test("a write whose reply is lost is repeated and not doubled", async (t) => {
  const { server, routes } = await relay(t, "lose", 503);
  assert.equal((await server.remember({ space: newSpace(), text: OVEN })).outcome, "stored");
  assert.equal(routes.length, 3);
});

test("a recall that may have arrived is not repeated", async (t) => {
  const { server, routes } = await relay(t, "lose");
  await assert.rejects(server.recall({ space: newSpace(), query: "oven" }), Unreachable);
  assert.equal(routes.length, 1);
});

test("a refusal names its field and is not repeated", async (t) => {
  const { server, routes } = await relay(t);
  const isRefusal = (error: unknown) =>
    error instanceof ApiError && error.status === 422 && /^space/.test(error.message) && !error.mayClear;
  await assert.rejects(server.remember({ space: "", text: OVEN }), isRefusal);
  assert.equal(routes.length, 1);
});

test("the timeout and the caller's signal each end a call", async (t) => {
  const { server } = await relay(t, "silence", "silence");
  await assert.rejects(server.withOptions({ timeout: 200 }).request("GET", "status"), /within 200 ms/);
  await assert.rejects(server.request("GET", "status", { signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
});

test("another program's reply is an error", async (t) => {
  const { server } = await relay(t, 200);
  await assert.rejects(server.recall({ space: newSpace(), query: "oven" }), /not Holdfast/);
});

test("a malformed address is named without its password", async () => {
  const address = process.env.HOLDFAST_URL!;
  for (const url of [address.replace("http", "ftp"), address.replace("//", "//ines:hunter2@")]) {
    const isNamed = (error: unknown) => error instanceof NotConfigured && !error.message.includes("hunter2");
    await assert.rejects(new Holdfast({ url }).request("GET", "status"), isNamed);
  }
});

// Never called: the compiler must refuse each line.
export async function wronglyTyped() {
  // @ts-expect-error
  await memory.remember({ space: "s", txet: OVEN });
  // @ts-expect-error
  await memory.request("DELETE", "recall");
  // @ts-expect-error
  await memory.request("GET", "memories/{id}");
  // @ts-expect-error
  await memory.request("POST", "flush", { body: { space: 1 } });
  // @ts-expect-error
  (await memory.recall({ space: "s" })).blocks;
}
