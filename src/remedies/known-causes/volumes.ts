import { claimsOf } from '../../facts/storage/claims.js';
import { keyOf } from '../../resources/object.js';
import type { Maybe } from '../../support/collections.js';
import { list } from '../reads.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { growSteps } from '../storage/grow-claim.js';
import { linstor, LIST_FAULTY } from '../storage/linstor.js';
import { replacePods } from './cures.js';
import { kubernetesDocs, RUNS_A_PROGRAM } from './known-cause.js';
import type { KnownCause, Sighting } from './known-cause.js';

function makeRoom({ name, resource, settings, pods: [pod], snapshot }: Sighting): Maybe<Step>[] {
  const [claim, another] = pod ? claimsOf(snapshot, pod) : [];
  if (claim && !another) return growSteps(snapshot, claim, 'the path in the error is on that claim');
  return [
    resource.namespace && step(`See the sizes of the claims beside ${name}.`, list('pvc', resource.namespace)``),
    disruptive(`Raise the size of the volume of ${name} in ${settings}. It cannot be lowered again.`, undefined, {
      onlyIf: 'the path in the error is on a volume',
    }),
    step(`Free the disk of the node of ${name}.`, undefined, { onlyIf: 'the path in the error is on no volume' }),
  ];
}

const remount = (sighting: Sighting, onlyIf: string) =>
  RUNS_A_PROGRAM.test(keyOf(sighting.resource)) && replacePods(sighting, 'the volume is mounted afresh', onlyIf);

export const VOLUME_CAUSES: readonly KnownCause[] = [
  {
    id: 'drbd-split-brain',
    signature: /Split-Brain detected/i,
    example: 'drbd pvc-1: Split-Brain detected but unresolved, dropping connection!',
    meaning: 'Two replicas of a volume were written apart, and DRBD will not choose between them.',
    remedy: () => [
      step('Find the DRBD replicas that stand alone.', LIST_FAULTY),
      step('Back up each side of the volume before you decide whose writes to give up.'),
    ],
  },
  {
    id: 'storage-module-missing',
    signature:
      /Module (?:drbd|zfs) not found|ZFS modules (?:are not|cannot be auto-)loaded|Could not load DRBD kernel module/i,
    example: 'modprobe: FATAL: Module drbd not found in directory /lib/modules/6.12.6-talos',
    meaning:
      'The node lacks the DRBD or ZFS kernel module. On Talos this follows an upgrade to an image without those extensions.',
    remedy: ({ name }) => [
      disruptive(`Boot the node of ${name} from Cozystack's Talos image, which has the drbd and zfs extensions.`),
    ],
  },
  {
    id: 'csi-driver-not-registered',
    signature:
      /driver name \S{1,100} not found in the list of registered CSI drivers|CSINode \S{1,260} does not contain driver/,
    example: 'driver name linstor.csi.linbit.com not found in the list of registered CSI drivers',
    meaning: "The storage driver's agent does not run on that node, or has not registered with its kubelet.",
    remedy: () => [step('See which nodes have no storage driver, and bring its pod up there.', list('csinodes')``)],
  },
  {
    id: 'drbd-primary-elsewhere',
    signature: /failed to set source device readwrite|Multiple primaries not allowed|Wrong medium type/,
    example: 'NodePublishVolume failed for pvc-1: failed to set source device readwrite',
    meaning: 'DRBD will not open the volume for writing here: another node still has it open, or it has no quorum.',
    remedy: () => [
      step('Find the node where the volume is InUse, and stop what holds it there.', linstor('resource', 'list')),
    ],
  },
  {
    id: 'filesystem-damaged',
    signature:
      /UNEXPECTED INCONSISTENCY; RUN fsck|'fsck' found errors on device|Structure needs cleaning|Bad magic number in super-block/,
    example: "'fsck' found errors on device /dev/drbd1004 but could not correct them",
    meaning: "The volume's filesystem is damaged beyond what is repaired at mount.",
    remedy: ({ name }) => [
      step(`Take a snapshot of the volume of ${name}, since a repair can drop files.`),
      destructive(
        `Run fsck or xfs_repair on the volume of ${name}, or restore it from a backup. Never format it.`,
        undefined,
        {
          onlyIf: 'the snapshot is ready and nothing has the volume mounted',
        },
      ),
    ],
  },
  {
    id: 'disk-full',
    signature: /no space left on device|\bENOSPC\b|disk quota exceeded/i,
    unless: /inotify|fsnotify|watcher|pull\w* (?:and unpack )?image|extract layer|cgroup|shared memory/i,
    example: 'write /data/wal/000042: no space left on device',
    meaning: 'The filesystem that it writes to has no room, or no inodes, left.',
    link: kubernetesDocs('concepts/storage/persistent-volumes'),
    remedy: makeRoom,
  },
  {
    id: 'disk-fails',
    signature: /input\/output error/i,
    example: 'fsync /var/lib/data/db: input/output error',
    meaning: 'The device under it fails I/O. A DRBD volume does so when it has lost quorum or every good replica.',
    remedy: (sighting) => [
      step('Look for DRBD replicas that are cut off or have lost their disk.', LIST_FAULTY),
      remount(sighting, 'the volume has quorum again'),
    ],
  },
  {
    id: 'filesystem-read-only',
    signature: /read-only file system/i,
    example: 'open /data/dump.rdb: read-only file system',
    meaning:
      'It writes to a read-only path: a volume that the kernel remounted after I/O errors, or a root filesystem or mount that is read-only by design.',
    remedy: (sighting) => [
      step(`Look for faulty DRBD replicas beneath ${sighting.name}.`, LIST_FAULTY),
      remount(sighting, 'the path is on a volume whose replicas are well again'),
      disruptive(`Point ${sighting.name} at a writable path in ${sighting.settings}.`, undefined, {
        onlyIf: 'the path is on no volume',
      }),
    ],
  },
];
