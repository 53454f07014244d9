// One call to a model: what memory goes in with it, and what is captured from it.
//
// A prompt cache is bound to everything before it. So a block is appended to the user's message, and on each
// later call it is put back in the same place, as the caller's history lacks it. A history is known by its links:
// each message's link is a hash of the message and of the link before it.

import * as backlog from "./backlog.js";
import type { Holdfast } from "./client.js";
import { HoldfastError } from "./errors.js";
import { Recent } from "./recent.js";

export interface Binding {
  api: Holdfast;
  space: string;
  conversation?: string;
  also: string[];
  profile: string | undefined;
  warn(message: string): void;
}

export type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: string; is_error: boolean };

/** As `capture` takes it. One with no content is no part of the conversation. */
export interface Message {
  role: string;
  content: Block[];
}

interface Answered {
  conversation: string;
  /** The link of the message that got the block. */
  prompt: string;
  block: string;
  /** The history that ends with this reply holds what its conversation was given up to this recall. */
  recall: number;
}

/** `unanswered` is the prompt's link, for as long as the model has not answered it. */
type LatestRecall = { recall: number; key?: string; unanswered?: string };

const NONE = 0;

// Shared by all middlewares, since an application makes one per request.
const replies = new Recent<Answered>(32 * 2 ** 20);
const latest = new Recent<LatestRecall>(8 * 2 ** 20);
let recallsMade = 0;

export class Turn {
  /** By the index of a user's message, the block that goes after it. */
  readonly blocks = new Map<number, string>();
  readonly #links: string[] = [];
  #firstNew = 0;
  #reached = true;
  #answered: Answered;

  private constructor(
    private readonly binding: Binding,
    private readonly messages: Message[],
  ) {
    this.#answered = { conversation: binding.conversation ?? "", prompt: "", block: "", recall: NONE };
  }

  static async begin(binding: Binding, messages: Message[]): Promise<Turn> {
    const turn = new Turn(binding, messages);
    await turn.#readHistory();
    const index = messages.findLastIndex((message) => message.role === "user" && textOf(message).trim());
    if (index >= turn.#firstNew) await turn.#recall(index);
    return turn;
  }

  async finish(reply: Message): Promise<void> {
    const { api, space, warn } = this.binding;
    const { conversation, block, recall } = this.#answered;
    const links = [...this.#links, await this.#link(reply)];
    if (reply.content.length) replies.put(links.at(-1)!, this.#answered, 2 * block.length);
    if (latest.get(this.#name)?.recall === recall) latest.put(this.#name, { recall });
    const at = new Date().toISOString();
    const said = [...this.messages, reply].map((message, index) => ({ ...message, id: links[index], at }));
    // It may wait, while the caller goes on changing its history.
    const frozen = JSON.stringify(said.slice(this.#firstNew).filter((message) => message.content.length));
    const send = (api: Holdfast) => api.capture({ space, conversation, messages: JSON.parse(frozen) });
    const write = { api, send, what: `a turn for ${space}`, size: frozen.length, warn };
    // One turn does not wait twice for a server that is down.
    await (this.#reached ? backlog.send(write) : backlog.keep(write));
  }

  get #name(): string {
    return JSON.stringify([this.binding.space, this.#answered.conversation]);
  }

  /** It leaves out what callers change as they keep a history: reasoning, and how text is split. */
  async #link(message: Message): Promise<string> {
    const previous = this.#links.at(-1) ?? JSON.stringify([this.binding.space, this.binding.conversation]);
    if (!message.content.length) return previous;
    const calls = message.content.flatMap((part) => ("id" in part ? part.id : "text" in part ? [] : part.tool_use_id));
    const identity = JSON.stringify([previous, message.role, textOf(message).replace(/\s/g, ""), calls]);
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(identity)));
    return Array.from(hash.slice(0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  async #readHistory(): Promise<void> {
    for (const [index, message] of this.messages.entries()) {
      this.#links.push(await this.#link(message));
      if (message.role !== "assistant" || !message.content.length) continue;
      const known = replies.get(this.#links[index]!);
      if (known?.block) this.blocks.set(this.#links.indexOf(known.prompt), known.block);
      if (!known && index === this.messages.length - 1) continue; // A prefill.
      // If another process answered, the block that it was given is not here.
      this.#answered.recall = known?.recall ?? NONE;
      this.#answered.conversation = known?.conversation ?? this.#answered.conversation;
      this.#firstNew = index + 1;
    }
    if (!this.#answered.conversation) {
      // Nothing was given under a new name.
      this.#answered = { ...this.#answered, conversation: crypto.randomUUID(), recall: ++recallsMade };
    }
  }

  async #recall(index: number): Promise<void> {
    const { api, space, also, profile, warn } = this.binding;
    const { conversation, recall: held } = this.#answered;
    const [prompt, recall, at, last] = [this.#links[index]!, ++recallsMade, new Date(), latest.get(this.#name)];
    // Under the same key, the server takes back what it gave to a call that failed.
    const again = last?.unanswered === prompt ? last.key : undefined;
    const key = again ?? crypto.randomUUID();
    this.#answered = { conversation, prompt, block: "", recall: NONE };
    try {
      // A history that was trimmed or regenerated lacks blocks that the server counts as given.
      if (!again && (held === NONE || (last && last.recall > held))) await api.reset({ space, conversation });
      this.#answered.recall = recall;
      latest.put(this.#name, { recall });
      const hurried = api.withOptions({ timeout: Math.max(api.timeout - (Date.now() - at.getTime()), 10) });
      const query = textOf(this.messages[index]!);
      const { block, outcome } = await hurried.recall({ space, query, profile, also, conversation }, { key });
      latest.put(this.#name, { recall, key, unanswered: prompt });
      this.#answered.block = block;
      if (block) this.blocks.set(index, block);
      else if (outcome === "timeout" || outcome === "error") {
        warn(`This turn goes on without memory from ${space}. The search ended in ${outcome}.`);
      }
    } catch (error) {
      if (!(error instanceof HoldfastError)) throw error;
      warn(`This turn goes on without memory from ${space}. ${error.message}`);
      this.#reached = !error.isOutage;
      const send = (api: Holdfast) => api.reportMissedTurn({ space, conversation, key, at: at.toISOString() });
      if (error.mayClear) backlog.keep({ api, send, what: `a receipt for ${space}`, size: 0, warn });
    }
  }
}

function textOf(message: Message): string {
  return message.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}
