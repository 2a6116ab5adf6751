import type { Report } from '../../diagnosis/report.js';

/** Where the state and the report are kept between runs. */
export interface Store {
  /** `ConfigMap cozy-doctor/report`, for messages. */
  readonly name: string;
  /** The state's text, or undefined if there is none. Throws if that cannot be told. */
  load(): Promise<string | undefined>;
  /** Throws a Conflict if another writer has been there since `load`. Without a report, the stored one stays. */
  save(state: string, report?: Report): Promise<void>;
}

export class Conflict extends Error {
  constructor() {
    super('another run keeps changing it');
  }
}
