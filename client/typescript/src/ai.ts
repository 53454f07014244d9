// Memory for a model of Vercel's AI SDK: recall before each turn, capture after it.

import type { LanguageModelMiddleware } from "ai";
import { Holdfast } from "./client.js";
import { type Binding, type Block, type Message, Turn } from "./turn.js";

type Wrapped = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
type Params = Wrapped["params"];
type Generated = Awaited<ReturnType<Wrapped["doGenerate"]>>["content"][number];
type Part = Exclude<Params["prompt"][number]["content"], string>[number] | Generated;
type StreamPart = Awaited<ReturnType<Wrapped["doStream"]>>["stream"] extends ReadableStream<infer Each> ? Each : never;

export interface MemoryOptions {
  /** Where to recall and capture. */
  space: string;
  /** By default recognised from the history. Give a name if you trim the history or run several processes. */
  conversation?: string;
  also?: string[];
  lane?: string;
  profile?: string;
  /** The most milliseconds to wait for the recall, and again for the capture. */
  deadline?: number;
  server?: Holdfast;
  /** Told when a turn goes on without memory, or a write must wait. By default `console.warn`. */
  onWarning?: (message: string) => void;
}

/** A middleware for `wrapLanguageModel`. It is cheap: make one per request. */
export function memoryMiddleware(options: MemoryOptions): LanguageModelMiddleware {
  const { space, conversation, also = [], lane = "ai-sdk", profile, deadline = 2000 } = options;
  if (!space) throw new RangeError("space must not be empty.");
  const api = (options.server ?? new Holdfast()).withOptions({ lane, timeout: deadline, retries: 0 });
  const warn = options.onWarning ?? ((message) => console.warn(`holdfast: ${message}`));
  const binding = { api, space, conversation, also, profile, warn };
  return {
    async wrapGenerate({ model, params }) {
      const [turn, withMemory] = await begin(binding, params);
      const result = await model.doGenerate(withMemory);
      if (isWhole(result.finishReason.unified)) await turn.finish(messageOf("assistant", result.content));
      return result;
    },
    async wrapStream({ model, params }) {
      const [turn, withMemory] = await begin(binding, params);
      const result = await model.doStream(withMemory);
      return { ...result, stream: result.stream.pipeThrough(capturing(turn)) };
    },
  };
}

async function begin(binding: Binding, params: Params): Promise<[Turn, Params]> {
  // System messages are left out, as they often hold the time of day.
  const messages = params.prompt.map(({ role, content }) => messageOf(role, role === "system" ? [] : content));
  const turn = await Turn.begin(binding, messages);
  const prompt = params.prompt.map((message, index) => {
    const text = turn.blocks.get(index);
    if (!text || message.role !== "user") return message;
    return { ...message, content: [...message.content, { type: "text" as const, text }] };
  });
  return [turn, { ...params, prompt }];
}

/** Passes a stream on, and captures it if it runs to its end. */
function capturing(turn: Turn): TransformStream<StreamPart, StreamPart> {
  const content: Generated[] = [];
  const texts = new Map<string, { type: "text"; text: string }>();
  let failed = false;
  return new TransformStream({
    async transform(part, controller) {
      if (part.type === "text-start") {
        texts.set(part.id, { type: "text", text: "" });
        content.push(texts.get(part.id)!);
      } else if (part.type === "text-delta") {
        const text = texts.get(part.id);
        if (text) text.text += part.delta;
      } else if (part.type === "tool-call") {
        content.push(part);
      } else if (part.type === "error") {
        failed = true;
      } else if (part.type === "finish" && !failed && isWhole(part.finishReason.unified)) {
        // Before the caller sees the end, after which a serverless function may be frozen.
        await turn.finish(messageOf("assistant", content));
      }
      controller.enqueue(part);
    },
  });
}

function isWhole(finishReason: string): boolean {
  return finishReason !== "error" && finishReason !== "interrupted";
}

/** Files, reasoning and the provider's own tools are left out: no memory comes from them. */
function messageOf(role: string, parts: readonly Part[]): Message {
  const content = parts.flatMap((part): Block[] => {
    if (part.type === "text" && part.text) return [{ type: "text", text: part.text }];
    if (part.type === "tool-call" && !part.providerExecuted) {
      return [{ type: "tool_use", id: part.toolCallId, name: part.toolName, input: inputOf(part.input) }];
    }
    if (part.type === "tool-result" && role === "tool" && "output" in part) {
      const value = "value" in part.output ? part.output.value : part.output;
      const text = typeof value === "string" ? value : JSON.stringify(value);
      const failed = /^error|denied$/.test(part.output.type);
      return [{ type: "tool_result", tool_use_id: part.toolCallId, content: text, is_error: failed }];
    }
    return [];
  });
  return { role, content };
}

/** A reply holds a call's input as JSON text, which a model can get wrong. */
function inputOf(input: unknown): unknown {
  try {
    return typeof input === "string" ? JSON.parse(input || "{}") : input;
  } catch {
    return { arguments: input };
  }
}
