const ENTRY_BYTES = 600;

/** A map of bounded size that drops what was used longest ago. */
export class Recent<Value> {
  readonly #entries = new Map<string, { value: Value; bytes: number }>();
  #bytes = 0;

  constructor(readonly mostBytes: number) {}

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.value;
  }

  put(key: string, value: Value, size = 0): void {
    this.#drop(key);
    this.#entries.set(key, { value, bytes: size + ENTRY_BYTES });
    this.#bytes += size + ENTRY_BYTES;
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= this.mostBytes) break;
      this.#drop(oldest);
    }
  }

  #drop(key: string): void {
    this.#bytes -= this.#entries.get(key)?.bytes ?? 0;
    this.#entries.delete(key);
  }
}
