import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { generateText, jsonSchema, type ModelMessage, simulateReadableStream, stepCountIs, streamText } from "ai";
import { tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { type MemoryOptions, memoryMiddleware } from "holdfast-client/ai";
import { memory, newSpace, relay, texts } from "./support.js";

const PORT = "The staging database listens on port 6543.";
const QUESTION = "Which port does the staging database use?";
const SAID = "My sister Noor works as a vet in Porto.";
const REPLY = "Noor’s clinic in Porto would be a good place for the cat.";
const PINS = ["Ana is severely allergic to peanuts", "Answer in short bullet points"];
const USAGE = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const tools = { probe: tool({ inputSchema: jsonSchema({ type: "object" }), execute: async () => ({ open: true }) }) };

/** `script` holds the next replies: a text, "CALL" for a tool call, "FAIL", or "BREAK" for a stream that breaks off. */
function standIn(...script: string[]) {
  const prompts: unknown[][] = [];
  const next = (prompt: unknown[]) => {
    prompts.push(JSON.parse(JSON.stringify(prompt)));
    const text = script.shift() ?? "Noted.";
    if (text === "FAIL") throw new Error("Overloaded");
    const call = { type: "tool-call", toolCallId: "t1", toolName: "probe", input: '{"port": 6543}' } as const;
    const finishReason = { unified: text === "CALL" ? "tool-calls" : "stop", raw: undefined } as const;
    return { text, call: text === "CALL" ? call : undefined, finishReason };
  };
  const model = new MockLanguageModelV4({
    doGenerate: async ({ prompt }) => {
      const { text, call, finishReason } = next(prompt);
      return { content: [call ?? { type: "text", text }], finishReason, usage: USAGE, warnings: [] };
    },
    doStream: async ({ prompt }) => {
      const { text, call, finishReason } = next(prompt);
      const deltas = [text.slice(0, 2), text.slice(2)].map((delta) => ({ type: "text-delta", id: "1", delta }) as const);
      const words = [{ type: "text-start", id: "1" }, ...deltas, { type: "text-end", id: "1" }] as const;
      const fault = text === "BREAK" ? [{ type: "error", error: new Error("Overloaded") } as const] : [];
      const chunks = [...(call ? [call] : words), ...fault, { type: "finish", finishReason, usage: USAGE } as const];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
  const wrap = (options: MemoryOptions) =>
    wrapLanguageModel({ model, middleware: memoryMiddleware({ deadline: 60_000, ...options }) });
  return { wrap, prompts, timesSent: (text: string) => JSON.stringify(prompts.at(-1)).split(text).length - 1 };
}

async function goOn(model: ReturnType<typeof wrapLanguageModel>, history: ModelMessage[], content: string, stream = false) {
  history.push({ role: "user", content });
  const call = { model, messages: [...history], tools, stopWhen: stepCountIs(3), maxRetries: 0 };
  const result = stream ? streamText({ ...call, onError: () => {} }) : await generateText(call);
  history.push(...(await result.responseMessages));
}

async function lane(space: string) {
  return (await memory.request("GET", "lanes", { query: { space } })).lanes.find((each) => each.lane === "ai-sdk")!;
}

async function withPins(): Promise<string> {
  const space = newSpace();
  for (const text of PINS) await memory.remember({ space, text, pinned: true });
  return space;
}

for (const stream of [false, true]) {
  test(`each request extends the last through a tool loop, and is captured without memory (stream: ${stream})`, async () => {
    const [space, history, { wrap, prompts, timesSent }] = [newSpace(), [], standIn("CALL", REPLY)];
    await memory.remember({ space, text: PORT });
    for (const text of [QUESTION, "Go on.", "Go on."]) await goOn(wrap({ space, conversation: "chat" }), history, text, stream);
    assert.equal(prompts.length, 4);
    prompts.slice(1).forEach((later, index) => assert.deepEqual(later.slice(0, prompts[index]!.length), prompts[index]));
    assert.equal(timesSent(PORT), 1);
    const stored = await memory.request("GET", "conversations/{name}/messages", { path: { name: "chat" }, query: { space } });
    const shown = stored.messages.map(({ content }) =>
      typeof content === "string" ? content : (content as Record<string, unknown>[]).map((part) => part.text ?? part.input ?? part.content)[0],
    );
    assert.deepEqual(shown, [QUESTION, { port: 6543 }, '{"open":true}', REPLY, "Go on.", "Noted.", "Go on.", "Noted."]);
    assert.ok(!JSON.stringify([history, stored]).includes(PORT));
    assert.equal((await lane(space)).turns, 3);
  });
}

test("case 22: pins reach a conversation once, with one call a turn", async (t) => {
  const [space, history, { wrap, timesSent }, { server, routes }] = [await withPins(), [], standIn(), await relay(t)];
  for (const text of ["Give me a recipe for pad thai", "And a dessert?"]) {
    await goOn(wrap({ space, server }), history, text);
    assert.deepEqual(PINS.map(timesSent), [1, 1]);
  }
  assert.deepEqual(routes, ["recall", "capture", "recall", "capture"]);
});

test("a turn that is tried again, or has lost its history, gets its pins again", async () => {
  const [space, { wrap, timesSent }] = [await withPins(), standIn("FAIL")];
  const model = wrap({ space, conversation: "chat" });
  await assert.rejects(goOn(model, [], SAID), /Overloaded/);
  for (const text of [SAID, QUESTION]) {
    await goOn(model, [], text);
    assert.deepEqual(PINS.map(timesSent), [1, 1]);
  }
  assert.equal((await lane(space)).turns, 2);
});

test("a stream that breaks off is not captured", async () => {
  const space = newSpace();
  await goOn(standIn("BREAK").wrap({ space }), [], SAID, true);
  assert.deepEqual(await texts(space), []);
});

test("with the server down it goes on, says so, and delivers later", async (t) => {
  const [space, history, warnings, { server }] = [newSpace(), [], [] as string[], await relay(t, "down")];
  const model = standIn().wrap({ space, server, onWarning: (message) => warnings.push(message) });
  await goOn(model, history, SAID);
  assert.match(warnings.join(), /goes on without memory/);
  assert.deepEqual(await texts(space), []);
  await goOn(model, history, "Thanks.");
  assert.ok((await texts(space)).includes(SAID));
  assert.equal((await lane(space)).causes.unreachable, 1);
});

test("what still waits is sent before the process ends", async () => {
  const space = newSpace();
  const program = `
    import { memoryMiddleware } from "holdfast-client/ai";
    const real = fetch;
    globalThis.fetch = () => Promise.reject(new Error("down"));
    await memoryMiddleware({ space: "${space}", deadline: 60000, onWarning() {} }).wrapGenerate({
      params: { prompt: [{ role: "user", content: [{ type: "text", text: "${SAID}" }] }] },
      model: { doGenerate: async () => ({ content: [], finishReason: { unified: "stop" } }) },
    });
    globalThis.fetch = real;`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", program]);
  assert.deepEqual(await texts(space), [SAID]);
});
