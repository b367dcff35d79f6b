/** Keeps the start and the end of output that may be of any size. */
export class OutputBuffer {
  readonly #limit: number;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #dropped = 0;

  /** About `limit` bytes are kept of each end. */
  constructor(limit: number) {
    this.#limit = limit;
  }

  readonly add = (chunk: Buffer): void => {
    if (this.#headBytes < this.#limit) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      return;
    }
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) >= this.#limit) {
      const bytes = this.#tail.shift()?.length ?? 0;
      this.#tailBytes -= bytes;
      this.#dropped += bytes;
    }
  };

  text(): string {
    const gap = this.#dropped > 0 ? [Buffer.from(`\n[${this.#dropped} bytes left out]\n`)] : [];
    return Buffer.concat([...this.#head, ...gap, ...this.#tail]).toString();
  }
}
