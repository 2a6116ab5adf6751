import { disruptive, step } from '../step.js';
import type { KnownCause } from './known-cause.js';

export const HOST_CAUSES: readonly KnownCause[] = [
  {
    id: 'inotify-used-up',
    signature: /(?:inotify|fsnotify|watcher).{0,120}(?:too many open files|no space left on device|limit reached)/i,
    example: 'failed to create fsnotify watcher: too many open files',
    meaning: "The node's inotify instances or watches, which all its pods share, are used up.",
    remedy: ({ name }) => [
      step(
        `Raise the sysctls fs.inotify.max_user_instances and fs.inotify.max_user_watches on the node of ${name} (machine.sysctls on Talos).`,
      ),
    ],
  },
  {
    id: 'file-descriptors-used-up',
    signature: /too many open files/i,
    example: 'accept tcp [::]:8080: accept4: too many open files',
    meaning: 'The process has as many files and connections open as it may.',
    remedy: ({ name }) => [
      step(`Find what opens connections to ${name} and never closes them. A restart only buys time.`),
    ],
  },
  {
    id: 'map-count-too-low',
    signature: /vm\.max_map_count \[\d+\] is too low/,
    example: 'max virtual memory areas vm.max_map_count [65530] is too low, increase to at least [262144]',
    meaning: 'OpenSearch needs more memory maps than the node allows.',
    remedy: ({ name }) => [
      step(`Set the sysctl vm.max_map_count to 262144 on the nodes that run ${name} (machine.sysctls on Talos).`),
    ],
  },
  {
    id: 'cpu-lacks-instructions',
    signature: /CPU does not support x86-64-v\d|requires a CPU with AVX|Illegal instruction/,
    example: 'Fatal glibc error: CPU does not support x86-64-v2',
    meaning:
      "The image needs instructions that the node's CPU lacks. A virtual node with a generic CPU model hides them.",
    remedy: ({ name }) => [
      disruptive(`Give the node of ${name} its host's CPU model if it is a VM, or run the pod on a newer machine.`),
    ],
  },
  {
    id: 'wrong-architecture',
    signature: /exec format error/,
    example: 'exec /manager: exec format error',
    meaning: "The program was built for another CPU architecture, or the node's copy of the image is damaged.",
    remedy: ({ name }) => [
      step(
        `Give ${name} an image for its node's architecture. If it runs on like nodes, remove the image from this one.`,
      ),
    ],
  },
  {
    id: 'heap-too-small',
    signature: /java\.lang\.OutOfMemoryError|JavaScript heap out of memory/,
    example: 'Terminating due to java.lang.OutOfMemoryError: Java heap space',
    meaning: "The program's own heap is full, which the kubelet does not report as a kill for memory.",
    remedy: ({ settings }) => [disruptive(`Raise the memory, and the heap size if one is set, in ${settings}.`)],
  },
  {
    id: 'clock-is-off',
    signature:
      /\bRequestTimeTooSkewed\b|token used before issued|current time \S{1,40} is before|Token (?:is )?not valid yet/i,
    example:
      'x509: certificate has expired or is not yet valid: current time 2026-01-01T00:00:00Z is before 2026-03-01T00:00:00Z',
    meaning: 'The clocks of two machines disagree.',
    remedy: ({ name }) => [
      step(`See that the node of ${name} and its peer reach their time servers ("talosctl time").`),
    ],
  },
];
