import { LINSTOR_NAMESPACE } from '../../facts/storage/linstor.js';
import { DaemonSet, Deployment } from '../../resources/kinds/workloads.js';
import type { ObjectRef } from '../../resources/object.js';
import { commandLine, kubectl } from '../../support/shell.js';
import type { Command, Target } from '../../support/shell.js';
import { byHand } from '../changes.js';
import type { Manual, Read } from '../operation.js';
import { query } from '../reads.js';

export const LINSTOR_CONTROLLER = Deployment.ref(LINSTOR_NAMESPACE, 'linstor-controller');
export const CSI_CONTROLLER = Deployment.ref(LINSTOR_NAMESPACE, 'linstor-csi-controller');
export const satelliteOn = (node: string): ObjectRef => DaemonSet.ref(LINSTOR_NAMESPACE, `linstor-satellite.${node}`);

/** The LINSTOR client lives in the controller's pod. */
function client(words: readonly string[]): Command {
  const { words: head, sound } = kubectl`-n ${LINSTOR_NAMESPACE} exec deploy/linstor-controller -- linstor`;
  return { words: [...head, ...words], sound: sound && words.every((word) => /^[\w.-]+$/.test(word)) };
}

/** A listing of the LINSTOR client. */
export const linstor = (noun: string, verb: 'list', ...flags: string[]): Read => query(client([noun, verb, ...flags]));

export const LIST_FAULTY = linstor('resource', 'list', '--faulty');

/** For a note, which is text and has no steps. */
export const faultyListing = (target: Target | undefined): string | undefined =>
  commandLine(LIST_FAULTY.command, target);

/** Neither verb discards data: a replica whose data has diverged only stands alone again. */
export const drbdadm = (node: string, verb: 'connect' | 'adjust', resource: string): Manual =>
  byHand(
    kubectl`-n ${LINSTOR_NAMESPACE} exec ds/${satelliteOn(node).name} -c linstor-satellite -- drbdadm ${verb} ${resource}`,
  );
