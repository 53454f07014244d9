import { Unreachable } from "./errors.js";
import { locate } from "./location.js";
import type { paths } from "./schema.js";
import { type Call, send } from "./transport.js";

type Method = "GET" | "POST" | "PATCH" | "DELETE";
type Json<Content> = Content extends { content: { "application/json": infer Value } } ? Value : unknown;
type Operation<M extends Method, R extends keyof paths> = paths[R][Lowercase<M>];
type Part<O, Name extends string> = O extends { parameters: infer P } ? Pick<P, Name & keyof P> : never;

/** The routes that take a method, as the OpenAPI schema spells them after /api/v1/. */
export type Route<M extends Method> = { [R in keyof paths]: Operation<M, R> extends object ? R : never }[keyof paths];
export type Body<M extends Method, R extends keyof paths> =
  Operation<M, R> extends { requestBody: infer Content } ? Json<Content> : undefined;
export type Reply<M extends Method, R extends keyof paths> =
  Operation<M, R> extends { responses: { 200: infer Content } } ? Json<Content> : unknown;

type Query<R extends keyof paths> = NonNullable<Part<Operation<"GET", R>, "query">["query"]>;
type Sent<R extends keyof paths> = Omit<Body<"POST", R>, "lane">;
type Arguments<M extends Method, R extends keyof paths> = Part<Operation<M, R>, "path" | "query"> &
  (Body<M, R> extends undefined ? { body?: never } : { body: Body<M, R> }) &
  CallOptions;

export type Memory = Reply<"GET", "memories">["items"][number];
export type Recalled = Reply<"POST", "recall">;

export interface Options {
  /** By default HOLDFAST_URL, then the file `url` in HOLDFAST_HOME. Looked up at each call. */
  url?: string;
  /** By default HOLDFAST_TOKEN, then the file `token` in HOLDFAST_HOME. */
  token?: string;
  lane?: string;
  /** The most milliseconds that a call takes, retries included. */
  timeout?: number;
  retries?: number;
}

export interface CallOptions {
  /** The Idempotency-Key. For a recall, it names the turn. */
  key?: string;
  signal?: AbortSignal;
}

/** A client of one server. Its methods take and give the fields of the HTTP API. */
export class Holdfast {
  readonly lane: string;
  readonly timeout: number;
  readonly retries: number;
  readonly #server: Pick<Options, "url" | "token">;

  constructor({ url, token, lane = "typescript", timeout = 30_000, retries = 3 }: Options = {}) {
    if (!(timeout > 0 && retries >= 0)) throw new RangeError("timeout must be above 0, and retries 0 or more.");
    this.#server = { url, token };
    this.lane = lane;
    this.timeout = timeout;
    this.retries = retries;
  }

  /** A client of the same server with another lane, timeout or number of retries. */
  withOptions({ lane = this.lane, timeout = this.timeout, retries = this.retries }: Omit<Options, "url" | "token">) {
    return new Holdfast({ ...this.#server, lane, timeout, retries });
  }

  /** Whether both clients were given the same address and token. */
  connectsLike(other: Holdfast): boolean {
    return this.#server.url === other.#server.url && this.#server.token === other.#server.token;
  }

  /** Store messages, as Anthropic, OpenAI or LangChain give them. They become recallable a moment later. */
  capture(fields: Omit<Sent<"capture">, "messages"> & { messages: readonly object[] }, options: CallOptions = {}) {
    return this.#post("capture", fields, { ...options, key: options.key ?? crypto.randomUUID() });
  }

  /** Store a note. Check `outcome`: a note can be refused or deferred. */
  remember(fields: Sent<"remember">, options: CallOptions = {}) {
    return this.#post("remember", fields, { ...options, key: options.key ?? crypto.randomUUID() });
  }

  /** The block for a prompt. */
  async recall(fields: Sent<"recall">, options: CallOptions = {}): Promise<Recalled> {
    // Without a key, a second recall would leave out what the lost one counted as given.
    const recalled = await this.#post("recall", fields, { ...options, repeatable: Boolean(options.key) });
    if (typeof recalled.block !== "string") throw new Unreachable("The reply is not one that Holdfast gives.");
    return recalled;
  }

  /** Say whether a recall's block, or one memory of it, helped. `wrong` puts the memory up for review. */
  async feedback(receipt: number, body: Body<"POST", "receipts/{id}/feedback">, options: CallOptions = {}) {
    const call = { method: "POST", path: `receipts/${receipt}/feedback`, body, repeatable: true, ...options };
    return (await this.#send(call)) as Reply<"POST", "receipts/{id}/feedback">;
  }

  /** Promote what waits in a space, and count what is left after at most `timeout` seconds. */
  async flush({ space, wait = true, timeout = 60 }: Sent<"flush">, options: CallOptions = {}) {
    const call = { method: "POST", path: "flush", body: { space, wait, timeout }, repeatable: true, ...options };
    return (await this.#send(call, 1000 * timeout)) as Reply<"POST", "flush">;
  }

  /** Every current memory of a space, fetched a page at a time. */
  async *memories(query: Query<"memories">, options: CallOptions = {}): AsyncGenerator<Memory> {
    for (let cursor = query.cursor; ; ) {
      const page = await this.request("GET", "memories", { ...options, query: { ...query, cursor } });
      yield* page.items;
      if (!page.next) return;
      cursor = page.next;
    }
  }

  /** Retire a memory, which `restore` undoes, or erase it for good. */
  forget(id: number, { erase = false, ...options }: { erase?: boolean } & CallOptions = {}) {
    return this.request("DELETE", "memories/{id}", { ...options, path: { id }, query: { erase } });
  }

  restore(id: number, options: CallOptions = {}) {
    return this.request("POST", "memories/{id}/restore", { ...options, path: { id } });
  }

  /** Say that a conversation lost its context, so that recall may repeat what it gave before. */
  async reset({ space, conversation }: { space: string; conversation: string }, options: CallOptions = {}) {
    const path = `conversations/${encodeURIComponent(conversation)}/reset`;
    await this.#send({ method: "POST", path, body: { space }, repeatable: true, ...options });
  }

  /** Give its receipt to a turn that went without memory as the server could not be reached. */
  async reportMissedTurn(fields: Sent<"receipts"> & { key: string }, options: CallOptions = {}) {
    await this.#post("receipts", fields, options);
  }

  /** Call any JSON route. One that may have arrived is sent again only if it is a GET or has a `key`. */
  async request<M extends Method, R extends Route<M>>(
    method: M,
    route: R,
    ...[given]: object extends Arguments<M, R> ? [Arguments<M, R>?] : [Arguments<M, R>]
  ): Promise<Reply<M, R>> {
    const { path: names, ...rest } = (given ?? {}) as { path?: Record<string, string | number> } & CallOptions;
    const path = route.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String(names?.[name])));
    const repeatable = method === "GET" || Boolean(rest.key);
    return (await this.#send({ ...rest, method, path, repeatable })) as Reply<M, R>;
  }

  async #post<R extends Route<"POST">>(path: R, fields: object, options: Partial<Call>) {
    const body = { ...fields, lane: this.lane };
    return (await this.#send({ method: "POST", path, body, repeatable: true, ...options })) as Reply<"POST", R>;
  }

  async #send(call: Call, longer = 0): Promise<unknown> {
    return send(locate(this.#server), call, this.timeout + longer, this.retries);
  }
}
