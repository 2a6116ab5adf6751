export const DEFAULT_CONCURRENCY = 6;
const FEWEST = 2;
const MOST = 48;
/** Up to this round trip, in milliseconds, new connections would cost more than they save. */
const NEAR = 30;
/** One request in flight for each so many milliseconds of the round trip: a far server gets no more a second than a near one. */
const SPACING = 2;

/** How many requests may be in flight: more while they mostly wait for the network, fewer when the server pushes back. */
export class Pace {
  limit: number;
  /** The highest limit so far. */
  peak: number;
  /** Where the limit starts, and how far it recovers after a 429. */
  readonly #usual: number;
  #ceiling: number;
  #answers = 0;
  /** The quickest answer, in milliseconds. A server that is slow at its work still answers some requests at once. */
  #roundTrip = Infinity;
  #loweredAt = -Infinity;

  /** With a `cap`, the limit starts there and never passes it. */
  constructor(cap?: number) {
    this.peak = this.limit = this.#usual = cap ?? DEFAULT_CONCURRENCY;
    this.#ceiling = cap ?? MOST;
  }

  answered(began: number, ended: number): void {
    this.#roundTrip = Math.min(this.#roundTrip, ended - began);
    // The first answers also waited for their connections.
    if (++this.#answers <= this.#usual) return;
    if (this.#ceiling < this.#usual) this.#ceiling += 1 / this.#usual;
    const useful = Math.max(this.#usual, this.#roundTrip > NEAR ? this.#roundTrip / SPACING : 0);
    // It rises in one leap, because a new connection brings its first answer only after three round trips.
    const mayRise = ended - began <= 2 * this.#roundTrip || this.limit < this.#usual;
    this.limit = Math.floor(Math.min(mayRise ? Infinity : this.limit, useful, this.#ceiling));
    this.peak = Math.max(this.peak, this.limit);
  }

  /** Requests that were in flight together lower the limit once. */
  throttled(began: number, ended: number): void {
    if (began < this.#loweredAt) return;
    this.#loweredAt = ended;
    this.#ceiling = this.limit = Math.max(Math.min(FEWEST, this.#usual), Math.floor(this.limit / 2));
  }
}
