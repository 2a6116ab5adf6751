import { destructive, disruptive, step } from '../step.js';
import type { KnownCause } from './known-cause.js';

export const DATA_STORE_CAUSES: readonly KnownCause[] = [
  {
    id: 'mariadb-first-boot-killed',
    signature: /Access denied for user 'root'@'localhost'/,
    alongWith: /startup probe/i,
    about: /\/mariadb-[^/]*$/,
    example: "Startup probe failed: ERROR 1045 (28000): Access denied for user 'root'@'localhost'",
    meaning:
      'A MariaDB that is killed in its first boot never gets its root password, and refuses every later probe. Older charts allow that boot about 40 seconds; those of Cozystack 1.5.4 and 1.6.2 allow five minutes.',
    // No `fixedIn`: the half-initialised volume outlasts an upgrade.
    link: 'https://github.com/cozystack/cozystack/blob/main/docs/changelogs/v1.5.4.md',
    remedy: ({ name }) => [
      destructive(
        `Delete the MariaDB application behind ${name} with its claims, and create it again with more CPU, so that its first boot ends in time.`,
        undefined,
        { onlyIf: 'this database has never been Ready, and so holds no data' },
      ),
    ],
  },
  {
    id: 'postgres-wal-gone',
    signature:
      /requested WAL segment \w+ has already been removed|requested timeline \d+ is not a child|is not in this server's history/,
    example: 'FATAL: requested WAL segment 000000010000000A0000002F has already been removed',
    meaning:
      'A Postgres replica fell too far behind, or went another way than the primary. It cannot catch up by itself.',
    remedy: ({ name }) => [
      destructive(`Rebuild the replica behind ${name} from the primary, which drops the replica's volume.`, undefined, {
        onlyIf: 'it is a replica, and the primary is healthy',
      }),
    ],
  },
  {
    id: 'postgres-data-damaged',
    signature: /could not locate a valid checkpoint record|invalid page in block \d+/,
    example: 'PANIC: could not locate a valid checkpoint record',
    meaning: "This Postgres instance's files are damaged.",
    remedy: ({ name }) => [
      destructive(
        `Rebuild the damaged instance of ${name} from a healthy one, or restore a backup. Do not run pg_resetwal: it loses transactions silently.`,
        undefined,
        { onlyIf: 'you have a snapshot of its volume' },
      ),
    ],
  },
  {
    id: 'data-from-other-version',
    signature:
      /database files are incompatible with server|Can't handle RDB format version|cannot downgrade a node from version|Invalid feature ?CompatibilityVersion/i,
    example: 'FATAL: database files are incompatible with server',
    meaning: 'The data was written by a version of the server that this one cannot read.',
    remedy: ({ settings }) => [disruptive(`Set the version in ${settings} back to the one that wrote the data.`)],
  },
  {
    id: 'redis-file-damaged',
    signature: /Bad file format reading the append only file|Short read or OOM loading DB|Wrong RDB checksum/,
    example: '# Bad file format reading the append only file appendonly.aof.1.incr.aof',
    meaning: "Redis's data file was cut short or damaged, often by a full disk or a power loss.",
    remedy: ({ name }) => [
      destructive(`Repair the data file of ${name} with redis-check-aof, or let it copy a healthy master.`, undefined, {
        onlyIf: 'you have a copy of the damaged file',
      }),
    ],
  },
  {
    id: 'kafka-foreign-volume',
    signature: /InconsistentClusterIdException|Invalid cluster\.id in/,
    example: "kafka.common.InconsistentClusterIdException: The Cluster ID abc doesn't match stored clusterId",
    meaning:
      "The broker's volume belongs to another Kafka cluster: an earlier one of the same name, or this one before its ZooKeeper lost its data.",
    remedy: ({ name }) => [
      destructive(
        `Restore the claims of ${name} that were replaced: the brokers' or ZooKeeper's, whichever are younger.`,
        undefined,
        { onlyIf: 'you have snapshots of both sides' },
      ),
    ],
  },
  {
    id: 'clickhouse-broken-parts',
    signature: /TOO_MANY_UNEXPECTED_DATA_PARTS|Suspiciously many \(.{1,80}\) broken parts/,
    example: 'DB::Exception: Suspiciously many (120 parts, 0.00 B in total) broken parts to remove',
    meaning: 'ClickHouse found more damaged parts than it will set aside unasked, usually after a power loss.',
    remedy: ({ name }) => [
      destructive(
        `Create the file flags/force_restore_data in the data directory of ${name}, and restart it.`,
        undefined,
        {
          onlyIf: 'another replica or a backup holds those parts',
        },
      ),
    ],
  },
  {
    id: 'database-login-refused',
    signature:
      /password authentication failed for user|Access denied for user '|\bWRONGPASS\b|\bNOAUTH\b|ACCESS_REFUSED - Login was refused/,
    example: 'FATAL: password authentication failed for user "app"',
    meaning:
      'A database refuses its login. The password in the Secret and the one in the database differ, as after a restore or a reinstall over old volumes.',
    remedy: ({ name }) => [
      disruptive(
        `Give the database user the password that ${name} is configured with, or correct that password and restart the client.`,
      ),
    ],
  },
  {
    id: 'database-connections-used-up',
    signature:
      /too many clients already|remaining connection slots are reserved|(?:1040|08004)\)?:? Too many connections|max number of clients reached/,
    example: 'FATAL: sorry, too many clients already',
    meaning: 'The database has no connection left.',
    remedy: ({ name }) => [
      disruptive(
        `Find the client that holds the connections to the database of ${name}, or raise that database's limit, which restarts it.`,
      ),
    ],
  },
  {
    id: 'database-does-not-exist',
    signature: /(?:database|role) \\?"[^"]{1,80}" does not exist|Unknown database '/,
    example: 'FATAL: database "grafana" does not exist',
    meaning: 'It asks for a database or user that was never created.',
    remedy: ({ name }) => [
      step(`Add the database or user that ${name} asks for to the database application's values, or correct the name.`),
    ],
  },
  {
    id: 'database-read-only',
    signature:
      /in a read-only transaction|running with the --(?:super-)?read-only option|READONLY You can't write against/,
    example: 'ERROR: cannot execute INSERT in a read-only transaction',
    meaning: 'It writes to a database that is read-only: a replica, or a primary that has been demoted or locked.',
    remedy: ({ name }) => [
      step(
        `Point ${name} at the Service of the database's primary. If it uses that already, find out why the primary is read-only.`,
      ),
    ],
  },
  {
    id: 's3-credentials-refused',
    signature: /\bInvalidAccessKeyId\b|\bSignatureDoesNotMatch\b|\bAccessDenied\b/,
    example: 'operation error S3: PutObject, api error InvalidAccessKeyId',
    meaning: 'The object store refuses its key, or that key may not use the bucket.',
    remedy: ({ name }) => [step(`Give ${name} the bucket's present access key, with the right to write.`)],
  },
  {
    id: 's3-bucket-missing',
    signature: /\bNoSuchBucket\b|The specified bucket does not exist/,
    example: 'api error NoSuchBucket: The specified bucket does not exist',
    meaning: 'The object store has no bucket of that name.',
    remedy: ({ name }) => [
      step(
        `Correct the bucket name that ${name} uses, or create the bucket. A Bucket application's real name is in its credentials.`,
      ),
    ],
  },
  {
    id: 'seaweedfs-no-free-volumes',
    signature: /No (?:more )?(?:writable|free) volumes/i,
    example: 'failed to assign a file id: No writable volumes and no free volumes left',
    meaning: "SeaweedFS's volume servers are full, or too few are up for its replication factor.",
    remedy: () => [
      disruptive('Bring every SeaweedFS volume server up, or raise volume.size or volume.replicas in its values.'),
    ],
  },
];
