import { HelmRelease } from '../../src/resources/kinds/helm-release.js';
import { planReads } from '../../src/snapshot/needs.js';
import { DumpContents } from '../../src/sources/dump/contents.js';
import { readPlain } from '../../src/sources/dump/plain.js';
import { DoctorError } from '../../src/support/errors.js';
import { namesIn } from './dumps.js';

/** What one text gives with --assume-complete, read in memory and for releases alone, so that thousands are quick. */
export async function outcomeOf(content: string | Buffer, chunkSize = Infinity) {
  const data = Buffer.from(content);
  const chunks: Buffer[] = [];
  for (let at = 0; at < data.length; at += chunkSize) chunks.push(data.subarray(at, at + chunkSize));
  const contents = new DumpContents(planReads([{ kind: HelmRelease }]));
  try {
    await readPlain('paste', chunks, contents);
    const snapshot = contents.finish('paste', { assumeComplete: true });
    const { objects, origin } = snapshot;
    return { names: namesIn(snapshot), objects, gap: snapshot.coverage(HelmRelease).reason, notes: origin.notes };
  } catch (error) {
    if (!(error instanceof DoctorError)) throw error;
    return { refusal: error.message };
  }
}
