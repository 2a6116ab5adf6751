import { StringDecoder } from 'node:string_decoder';
import { isRecord } from '../../support/collections.js';
import { ApiError } from './api-error.js';
import { parseReply } from './client.js';
import type { Sink } from './sink.js';

export interface Item {
  readonly metadata: { name?: string; namespace?: string; resourceVersion?: string; managedFields?: unknown };
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: Item;
}

function eventIn(line: string): WatchEvent {
  const event = parseReply(line);
  const { type, object } = isRecord(event) ? event : {};
  if (type === 'ERROR' || !isRecord(object) || !isRecord(object.metadata))
    throw new ApiError('garbled', 'the watch cannot go on from where it was');
  return event as WatchEvent;
}

/** Hands over a watch's events, one a line. A line that the stream's end cut short is dropped: it is sent again. */
export function watchSink(onOpen: () => void, onEvent: (event: WatchEvent) => void): Sink<void> {
  const decoder = new StringDecoder();
  let unfinished = '';
  return {
    open: onOpen,
    write(chunk) {
      const [first = '', ...others] = decoder.write(chunk).split('\n');
      const lines = [unfinished + first, ...others];
      unfinished = lines.pop() ?? '';
      for (const line of lines) if (line.trim()) onEvent(eventIn(line));
    },
    end: () => undefined,
  };
}
