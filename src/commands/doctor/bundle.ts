import { Command, Flags } from '@oclif/core';
import type { Bundle as MadeBundle } from '../../bundle/index.js';
import { present } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { quote } from '../../support/shell.js';
import { count, printable } from '../../support/words.js';
import { connectionFlags } from '../shared/connection.js';
import { checkFlags, evidenceFlags, sourceFlags } from '../shared/flags.js';
import { optionsOf } from '../shared/options.js';
import { withProgress } from '../shared/progress.js';
import { print, warn } from '../shared/terminal.js';

const STDOUT = '-';

function receipt(path: string, { archive, objects, report, logs }: MadeBundle, wantsLogs: boolean): string {
  const incidents = report.incidents.filter(({ severity }) => severity !== 'info').length;
  const collected = logs.filter((log) => log.path.endsWith('.log')).length;
  const contents = present([
    count(objects, 'object'),
    count(incidents, 'incident'),
    wantsLogs && count(collected, 'log'),
  ]);
  const lines = present([
    `Wrote ${path} (${Math.ceil(archive.length / 1024)} KiB): ${contents.join(', ')}.`,
    report.notChecked.length > 0 &&
      `${count(report.notChecked.length, 'check')} could not be completed; the bundle says why.`,
    collected < logs.length && 'Some logs could not be collected; logs/not-collected.txt in the bundle says why.',
    'Values, cloud-init and credentials were removed. Names and addresses were not.',
    `To see what it shows: cozy doctor --from ${quote(path)}`,
  ]);
  return `${lines.map(printable).join('\n')}\n`;
}

export class Bundle extends Command {
  static override summary = 'Write a redacted support bundle to share.';
  static override description =
    'One .tar.gz with the report and the objects behind it, which `cozy doctor --from` diagnoses again anywhere. Secrets are never read; values, cloud-init and credentials are removed. Exit status: 0 written, 2 not written.';
  static override examples = [
    'cozy doctor bundle',
    'cozy doctor bundle -n tenant-acme --logs --file acme.tar.gz',
    'cozy doctor bundle --from cozyreport.tgz',
  ];

  static override flags = {
    file: Flags.string({
      char: 'f',
      helpValue: 'PATH',
      summary: 'Where to write it, or - for stdout. Default: cozy-bundle-TIME.tar.gz.',
    }),
    force: Flags.boolean({ summary: 'Replace the file if it exists.' }),
    logs: Flags.boolean({
      summary: 'Add the last log lines of the pods and controllers involved. Logs cannot be fully redacted.',
    }),
    'no-metrics': evidenceFlags['no-metrics'],
    config: checkFlags.config,
    'cluster-name': checkFlags['cluster-name'],
    ...sourceFlags,
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Bundle);
    const { checkWritable, save } = await import('../../bundle/save.js');
    if (flags.file !== STDOUT) await checkWritable(flags.file ?? 'cozy-bundle-TIME.tar.gz', flags.force);
    else if (process.stdout.isTTY)
      throw new DoctorError('A bundle cannot be written to a terminal.', 'Redirect it, or name a file with --file.');
    if (flags.logs) warn('Warning: logs cannot be fully redacted. Read logs/ in the bundle before you share it.');

    const [{ Session }, { ALL_CHECKS, CHECKS }, { configured }, { makeBundle }] = await Promise.all([
      import('../../app/session.js'),
      import('../../checks/index.js'),
      import('../../diagnosis/settings.js'),
      import('../../bundle/index.js'),
    ]);
    // With what `upgrade` reads too, so that every command works from the bundle. It collects its own logs.
    const session = await Session.open({ ...optionsOf(flags), logs: false }, { checks: ALL_CHECKS });
    const snapshot = await withProgress('Reading', (onProgress) => session.read({ onProgress }));
    const logsFrom = flags.logs ? session.source : undefined;
    const diagnosis = { ...session.options, checks: configured(CHECKS, session.options.settings ?? {}) };
    const bundle = await withProgress('Making the bundle', (onProgress) =>
      makeBundle(snapshot, { diagnosis, toolVersion: this.config.version, logsFrom, onProgress }),
    );
    if (flags.file === STDOUT) {
      const failure = await new Promise<Error | null | undefined>((resolve) =>
        process.stdout.write(bundle.archive, resolve),
      );
      if (failure) throw new DoctorError(`Cannot write the bundle to standard output: ${failure.message}.`);
      return;
    }
    const path = flags.file ?? `${bundle.name}.tar.gz`;
    await save(path, bundle.archive, flags.force);
    await print(receipt(path, bundle, flags.logs));
  }
}
