import type { Cost } from './measure.js';
import type { Stage } from './stage.js';

export const TENANTS = { small: 57, large: 570, crashing: 57, eventful: 57 };

export interface Result {
  work: string;
  measured: string;
  against: string;
  target: string;
  met: boolean;
}

export interface Setting {
  /** Starts a server with that fleet on first use. A row that adds to its fleet has one of its own. */
  stage(size: keyof typeof TENANTS): Promise<Stage>;
  rounds: number;
}

export const time = (seconds: number) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`);
export const cost = ({ seconds, mebibytes }: Cost) => `${time(seconds)}, ${Math.round(mebibytes)} MiB`;
export const times = (ratio: number) => `${ratio.toFixed(2)}×`;
