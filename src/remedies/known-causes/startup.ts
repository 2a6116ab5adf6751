import { disruptive } from '../step.js';
import { kubernetesDocs, RUNS_A_PROGRAM } from './known-cause.js';
import type { KnownCause } from './known-cause.js';

const PARSE_ERRORS = [
  /\.(?:conf|cfg|cnf|ini|toml|ya?ml|json|xml|hcl|properties):\d+(?::\d+)?:? /,
  /(?:cannot|could not|failed to|unable to|error|couldn't) (?:pars|load|unmarshal|decod)\w* .{0,40}config/,
  /(?:invalid|bad|malformed) config|FATAL CONFIG FILE ERROR|configuration file .{1,200} contains errors/,
  /yaml: (?:line \d+|unmarshal errors)|\[emerg\].{0,60}(?:unknown directive|unexpected|invalid)/,
];

const CAUSES: readonly KnownCause[] = [
  {
    id: 'configuration-does-not-parse',
    signature: new RegExp(PARSE_ERRORS.map(({ source }) => source).join('|'), 'i'),
    // Helm's own errors are told apart by the release checks.
    unless: /\bHelm \w+ failed|template:|execution error|templates\/|cni config|kube ?config|in-cluster/i,
    example: 'nats-server: /etc/nats-config/nats.conf:14:5: Expected map entries for accounts',
    meaning: 'The program refuses its configuration, so no restart helps.',
    remedy: ({ name, settings }) => [
      disruptive(`Correct or take back the setting that the configuration error of ${name} names, in ${settings}.`),
    ],
  },
  {
    id: 'unknown-flag',
    signature:
      /flag provided but not defined|unknown (?:shorthand )?flag:|unrecognized (?:option|arguments)|unknown variable '/i,
    example: 'flag provided but not defined: -enable-leader-election',
    meaning:
      'The program does not know an option that it is given: a typing error, or an image of another version than its chart.',
    remedy: ({ name, settings }) => [
      disruptive(`Remove the unknown option of ${name}, or an override of its image, in ${settings}.`),
    ],
  },
  {
    id: 'variable-not-set',
    signature:
      /(?:environment variable|env var)\b.{0,80}(?:not set|is required|must be set|is missing|is empty)|(?:missing|required) (?:required )?environment variable|: unbound variable/i,
    unless: /default|fall(?:ing|s)? back|skipping/i,
    example: 'panic: environment variable "DATABASE_URL" not set',
    meaning: 'The program needs an environment variable that it is not given.',
    remedy: ({ name, settings }) => [disruptive(`Give ${name} the variable that its error names, in ${settings}.`)],
  },
  {
    id: 'command-not-in-image',
    signature:
      /executable file not found in|: command not found|exec:? \S{1,200}: (?:stat \S{1,200}: )?no such file or directory/,
    // The backup checks know which image lacks Barman.
    unless: /probe|barman-cloud/i,
    example: 'exec: "kubectl": executable file not found in $PATH',
    meaning: 'The image does not hold the program that it is told to run.',
    link: kubernetesDocs('tasks/inject-data-application/define-command-argument-container'),
    remedy: ({ name, settings }) => [disruptive(`Correct the command or the image of ${name}, in ${settings}.`)],
  },
  {
    id: 'port-in-use',
    signature: /address already in use/i,
    example: 'listen tcp :9100: bind: address already in use',
    meaning: 'Another process has its port: a container of the same pod or, on the host network, anything on the node.',
    remedy: ({ name, settings }) => [
      disruptive(`Stop what else listens on the port of ${name}, or choose another port in ${settings}.`),
    ],
  },
  {
    id: 'file-permission-denied',
    signature:
      /\b(?:open|mkdir|create|chown|chmod|touch|write|access)\b.{0,80}\/.{0,200}(?:permission denied|operation not permitted)|data directory .{1,200} has (?:wrong ownership|invalid permissions)/i,
    example: "mkdir: cannot create directory '/data/db': Permission denied",
    meaning: 'The user that it runs as may not use that path. The files of a volume keep the owner that wrote them.',
    link: kubernetesDocs('tasks/configure-pod-container/security-context'),
    remedy: ({ name, settings }) => [
      disruptive(
        `Make runAsUser and fsGroup of ${name} fit the owner of the files, in ${settings}, or change the files' owner.`,
      ),
    ],
  },
];

export const STARTUP_CAUSES = CAUSES.map((cause): KnownCause => ({ ...cause, about: RUNS_A_PROGRAM }));
