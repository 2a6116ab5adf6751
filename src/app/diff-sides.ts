import type { Side } from '../diagnosis/difference.js';
import type { Finding } from '../diagnosis/report.js';
import { validReport } from '../diagnosis/saved-report.js';
import { kindIdOf } from '../resources/object.js';
import { NoObjects } from '../sources/dump/errors.js';
import { labelOf } from '../sources/dump/index.js';
import { readSavedReport } from '../sources/dump/saved-report.js';
import { printable } from '../support/words.js';
import type { DoctorOptions } from './options.js';
import { Session } from './session.js';

interface SideOptions extends Pick<DoctorOptions, 'config' | 'assumeComplete'> {
  readonly onProgress?: (status: string) => void;
}

async function diagnosed(path: string, { onProgress, ...options }: SideOptions): Promise<Omit<Side, 'name'>> {
  const session = await Session.open({ ...options, from: [path] });
  const snapshot = await session.read({ onProgress });
  const holds = ({ resource }: Finding) => {
    const kind = snapshot.kinds.get(kindIdOf(resource));
    return (
      !kind || snapshot.find(resource) !== undefined || snapshot.isMissing(kind, resource.namespace, resource.name)
    );
  };
  return { report: session.diagnose(snapshot).report, holds };
}

/** A saved report as it is. A bundle or a dump is diagnosed anew, so that both sides are judged by the same checks. */
export async function readSide(path: string, options: SideOptions): Promise<Side> {
  const name = printable(labelOf(path));
  try {
    return { name, ...(await diagnosed(path, options)) };
  } catch (error) {
    const saved = error instanceof NoObjects && (await readSavedReport(path));
    if (!saved) throw error;
    return { name, report: validReport(path, saved) };
  }
}
