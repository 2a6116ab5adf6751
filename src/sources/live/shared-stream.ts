import { constants } from 'node:http2';
import type { ClientHttp2Session } from 'node:http2';
import type { RequestOptions } from 'node:https';
import { ApiError, connectionError, statusError } from './api-error.js';
import type { Sink } from './sink.js';
import { Watchdog } from './watchdog.js';

/** Sends a watch over a shared connection, and settles when its stream ends. */
export function watchOver(
  session: ClientHttp2Session,
  { path, headers, auth }: RequestOptions,
  sink: Sink<void>,
  signal: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const basic = auth && { authorization: `Basic ${Buffer.from(auth).toString('base64')}` };
    const stream = session.request({
      ...basic,
      ...(headers as object),
      'accept-encoding': 'identity',
      ':path': path ?? '/',
    });
    const fail = (error: unknown) => {
      reject(error instanceof Error ? error : new Error(String(error)));
      stream.close(constants.NGHTTP2_CANCEL);
    };
    const abort = () => fail(signal.reason);
    const watchdog = new Watchdog(undefined, fail);
    watchdog.sent();
    signal.addEventListener('abort', abort);
    stream.on('error', (error) => fail(connectionError(error)));
    stream.on('response', (reply) => {
      watchdog.stop();
      const status = reply[':status'] ?? 0;
      if (status >= 300) return void (fail(statusError(status, '', undefined)), stream.resume());
      sink.open?.(reply);
      stream.on('end', resolve).on('data', (chunk: Buffer) => {
        try {
          if (!signal.aborted) sink.write(chunk);
        } catch (error) {
          stream.removeAllListeners('data');
          fail(error);
        }
      });
    });
    stream.on('close', () => {
      watchdog.stop();
      signal.removeEventListener('abort', abort);
      reject(new ApiError('network', 'the connection was cut'));
    });
  });
}
