import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { MIB } from '../../../src/sources/dump/limits.js';
import { Recording } from '../../../src/sources/dump/pipe.js';
import { DocumentReader } from '../../../src/sources/dump/text/documents.js';
import { failing, release } from '../../support/builders/releases.js';
import { cozy, scratchFile } from '../../support/cli.js';
import { listOf, yamlOf } from '../../support/dumps.js';

function* numbered(chunks) {
  for (let at = 0; at < chunks; at++) yield Buffer.alloc(MIB, `line ${at} `);
}

describe('a pipe', () => {
  it('gives the same bytes again, also those that it keeps packed', async () => {
    let taken = 0;
    const pipe = new Recording(numbered(18), (size) => (taken += size));
    for (let pass = 0; pass < 2; pass++) {
      const expected = numbered(18);
      for await (const chunk of pipe) expect(chunk.equals(expected.next().value)).toBe(true);
      expect(expected.next().done).toBe(true);
    }
    expect(taken).toBe(18 * MIB);
  });

  it('without end is refused as soon as its text is known to be no dump', async () => {
    let taken = 0;
    const pipe = new Recording(numbered(Infinity), (size) => (taken += size));
    const reader = new DocumentReader('test', { item: () => undefined, document: () => undefined });
    await expect(reader.read(pipe)).rejects.toThrow('no Kubernetes objects in its first 16 MiB');
    expect(taken).toBeLessThan(20 * MIB);
  });
});

it('reads past 30 MiB of blank lines within a small heap', async () => {
  const text = yamlOf(listOf([release('tenant-a/web', failing('no'))]));
  const path = scratchFile('blank.gz', gzipSync(text.replace('kind: List', `${'\n'.repeat(30 * MIB)}kind: List`)));
  const env = { NODE_OPTIONS: '--max-old-space-size=300' };
  const { stdout } = await cozy(['doctor', '--from', path, '-o', 'json'], { env });
  expect(JSON.parse(stdout).counts).toMatchObject({ releases: 1 });
});
