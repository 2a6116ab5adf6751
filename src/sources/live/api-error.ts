import { messageOf } from '../../support/errors.js';
import { shortenMiddle } from '../../support/words.js';

/**
 * - `status`: the server answered with an error.
 * - `silence`: it did not answer in time.
 * - `network`: the connection failed or broke.
 * - `tls`: no secure connection could be agreed.
 * - `proxy`: the proxy would not connect.
 * - `garbled`: the reply is not what the API sends.
 */
export type Fault = 'status' | 'silence' | 'network' | 'tls' | 'proxy' | 'garbled';

interface Details {
  readonly status?: number;
  /** The system's or the TLS library's code, such as `ECONNREFUSED`. */
  readonly code?: string;
  /** What the server said. */
  readonly said?: string;
  /** In milliseconds. */
  readonly retryAfter?: number;
  /** Of a silence: a connection was made, so the way to the server is open. */
  readonly wasSent?: boolean;
}

/** A request that failed. Its message is a short clause: `forbidden`, `no answer within 20s`. */
export class ApiError extends Error implements Details {
  declare readonly status?: number;
  declare readonly code?: string;
  declare readonly said?: string;
  declare readonly retryAfter?: number;
  declare readonly wasSent?: boolean;

  constructor(
    readonly fault: Fault,
    message: string,
    details: Details = {},
  ) {
    super(message);
    Object.assign(this, details);
  }
}

export const hasStatus = (error: unknown, status: number): error is ApiError =>
  error instanceof ApiError && error.fault === 'status' && error.status === status;

const STATUS_CLAUSES: Record<number, string> = {
  401: 'the credentials were refused',
  403: 'forbidden',
  404: 'not found',
  429: 'the server is overloaded (429)',
};

function messageIn(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { message?: string }).message?.toString();
  } catch {
    return body.trimStart().startsWith('<') ? undefined : body.trim();
  }
}

export function statusError(status: number, body: string, retryAfter?: number): ApiError {
  const said = messageIn(body);
  const clause =
    STATUS_CLAUSES[status] ?? `the server answered ${status}${said ? ` (${shortenMiddle(said, 160)})` : ''}`;
  return new ApiError('status', clause, { status, said, retryAfter });
}

const NETWORK_CLAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  Z_BUF_ERROR: 'the reply was cut short',
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name does not resolve',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ETIMEDOUT: 'the connection timed out',
};

export function connectionError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  const fault = /CERT|SSL|TLS|^UNABLE_TO_|^EPROTO$/.test(code) ? 'tls' : 'network';
  return new ApiError(fault, NETWORK_CLAUSES[code] ?? shortenMiddle(messageOf(error), 160), { code });
}
