import { encodingOf } from '../../../support/encoding.js';
import { foreignPackingOf, peek } from '../bytes.js';
import type { Bytes } from '../bytes.js';
import { NoObjects } from '../errors.js';

// PowerShell appends UTF-16 to a file that another shell began in UTF-8, and the other way round.
const TO_UTF16 = /(?<=[\n}])(?:\xff\xfe)?[\r -~]\0[\r\n -~]\0/;
const TO_UTF8 = /(?<=\n\0)(?:\xef\xbb\xbf)?(?:apiVersion:|\{\r?\n {2}|\{"[a-z]{4}|---\r?\n|[Ee]rror[: ])/;
/** Bytes that wait for the next chunk, since such a turn may begin in them. */
const HELD = 16;

function turnIn(data: Buffer, encoding: string): number {
  if (encoding === 'utf-16le') return data.toString('latin1').search(TO_UTF8);
  return encoding === 'utf-8' && data.includes(0) ? data.toString('latin1').search(TO_UTF16) : -1;
}

/** crust-gather's tar adds a zero byte to each file, which stays when the archive is unpacked. */
export const withoutFinalZero = (data: Buffer): Buffer => (data.at(-1) === 0 ? data.subarray(0, -1) : data);

export async function* decoded(name: string, source: Bytes): AsyncGenerator<string> {
  const { head, bytes } = await peek(source);
  const foreign = foreignPackingOf(head);
  if (foreign) throw new NoObjects(name, `is packed with ${foreign.format}`, 'objects', foreign.advice);
  const checked = (text: string) => {
    if (text.includes('\0')) throw new NoObjects(name, 'is neither text nor a gzip, tar or zip file', 'unknown');
    return text;
  };
  let decoder = new TextDecoder(encodingOf(head));
  let data: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes) {
    data = Buffer.concat([data, chunk]);
    for (let turn; (turn = turnIn(data, decoder.encoding)) > 0; data = data.subarray(turn)) {
      yield checked(decoder.decode(data.subarray(0, turn)));
      decoder = new TextDecoder(decoder.encoding === 'utf-8' ? 'utf-16le' : 'utf-8');
    }
    yield checked(decoder.decode(data.subarray(0, -HELD), { stream: true }));
    data = data.subarray(-HELD);
  }
  yield checked(decoder.decode(decoder.encoding === 'utf-8' ? withoutFinalZero(data) : data));
}
