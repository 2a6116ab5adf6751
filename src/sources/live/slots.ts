/** Runs at most so many tasks at a time, in the order they came, urgent ones first. The limit may change meanwhile. */
export class Slots {
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(private readonly allowed: number | { readonly limit: number }) {}

  async run<T>(task: () => Promise<T>, { isUrgent = false } = {}): Promise<T> {
    await new Promise<void>((start) => {
      if (isUrgent) this.#waiting.unshift(start);
      else this.#waiting.push(start);
      this.#admit();
    });
    try {
      return await task();
    } finally {
      this.#running--;
      this.#admit();
    }
  }

  #admit(): void {
    const limit = typeof this.allowed === 'number' ? this.allowed : this.allowed.limit;
    while (this.#running < limit && this.#waiting.length > 0) {
      this.#running++;
      this.#waiting.shift()?.();
    }
  }
}
