import type { IncomingHttpHeaders } from 'node:http';

/** Takes a successful reply as it arrives. It throws an ApiError to reject it. */
export interface Sink<T> {
  open?(headers: IncomingHttpHeaders): void;
  write(chunk: Buffer): void;
  end(): T;
}

export function textSink(): Sink<string> {
  const chunks: Buffer[] = [];
  return { write: (chunk) => void chunks.push(chunk), end: () => Buffer.concat(chunks).toString() };
}
