// Model-written, in the formats of these programs.

export const HEALTHY = {
  "a controller's start": `W0828 13:00:00.000001       1 client_config.go:659] Neither --kubeconfig nor --master was specified.  Using the inClusterConfig.  This might not work.
I0828 13:00:00.100000       1 flags.go:64] FLAG: --log-error-stacks="false"
I0828 13:00:01.000000       1 leaderelection.go:250] attempting to acquire leader lease cozy-a/lock...
2026/08/28 13:00:02 http: TLS handshake error from 10.244.0.1:41234: EOF`,
  "Redis's start": `1:C 28 Aug 2026 13:00:00.000 # WARNING Memory overcommit must be enabled! Without it, a background save or replication may fail under low memory condition.
1:C 28 Aug 2026 13:00:00.000 * oO0OoO0OoO0Oo Redis is starting oO0OoO0OoO0Oo
1:M 28 Aug 2026 13:00:00.001 * Ready to accept connections tcp`,
  'a summary of no failures': 'migrated 12 tables, 0 errors\nfailed=0 skipped=2\nerror_log is /dev/stderr',
  'a JSON access log': '{"level":"info","msg":"GET /errors","status":200}\n{"level":30,"msg":"listening"}',
  'a dump of settings':
    '[2026-08-28 13:00:00,001] INFO KafkaConfig values:\n\tssl.client.auth = none\n\tfailed.authentication.delay.ms = 100\n (kafka.server.KafkaConfig)',
};

/** A log, then the lines to quote from it. */
export const CRASHES: Record<string, string[]> = {
  'a Go panic': [
    `I0828 13:00:00.000001       1 main.go:40] starting
panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x18 pc=0x1a2b3c]

goroutine 212 [running]:
panic({0x1c2d, 0x2e3f})
\t/usr/local/go/src/runtime/panic.go:770 +0x132
example.org/op/internal/controller.(*Reconciler).sync(0xc000, {0x0, 0x0})
\t/workspace/internal/controller/sync.go:88 +0x1c
created by example.org/op/internal/controller.Start in goroutine 1
\t/workspace/internal/controller/start.go:20 +0x4c`,
    'panic: runtime error: invalid memory address or nil pointer dereference (in controller.(*Reconciler).sync, sync.go:88)',
  ],
  'a Java trace': [
    `2026-08-28 13:00:00,100 INFO  [io.quarkus] (main) Starting
Exception in thread "main" java.lang.RuntimeException: Failed to start
\tat org.example.Main.run(Main.java:40)
Caused by: org.postgresql.util.PSQLException: The connection attempt failed.
\tat org.postgresql.Driver.connect(Driver.java:300)
\t... 12 more
Caused by: java.net.UnknownHostException: keycloak-db-rw
\t... 20 more`,
    'Exception in thread "main" java.lang.RuntimeException: Failed to start; caused by java.net.UnknownHostException: keycloak-db-rw',
  ],
  'a Spring trace whose cause has several lines': [
    `2026-08-28 13:00:00.100 ERROR 1 --- [           main] o.s.boot.SpringApplication               : Application run failed
org.springframework.beans.BeanCreationException: Error creating bean 'store'
\tat org.example.Main.run(Main.java:40)
Caused by: com.mysql.cj.CommunicationsException: Communications link failure

The last packet sent successfully to the server was 0 milliseconds ago.
\tat com.mysql.cj.Driver.connect(Driver.java:300)
Caused by: java.net.ConnectException: Connection refused`,
    'ERROR: Application run failed',
    "org.springframework.beans.BeanCreationException: Error creating bean 'store'; caused by java.net.ConnectException: Connection refused",
  ],
  'a trace inside a JSON field': [
    JSON.stringify({
      severity: 'error',
      message: 'no cart',
      error: 'Redis is away\n   at Store.Get() in Store.cs:line 90',
    }),
    'no cart: Redis is away',
  ],
  'a Python traceback': [
    `Traceback (most recent call last):
  File "/app/server.py", line 9, in <module>
    main()
  File "/app/settings.py", line 31, in load
    url = os.environ["DATABASE_URL"]
          ~~~~~~~~~~^^^^^^^^^^^^^^^^
KeyError: 'DATABASE_URL'`,
    "KeyError: 'DATABASE_URL' (in settings.py:31)",
  ],
  'a Node trace': [
    `> shop@1.0.0 start
node:events:497
      throw er; // Unhandled 'error' event
      ^

Error: listen EADDRINUSE: address already in use :::8080
    at Server.setupListenHandle [as _listen2] (node:net:1904:16)
Emitted 'error' event on Server instance at:
    at emitErrorNT (node:net:1940:8) {
  code: 'EADDRINUSE',
  port: 8080
}

Node.js v20.18.0`,
    'Error: listen EADDRINUSE: address already in use :::8080',
  ],
  'a Rust panic': [
    "thread 'main' panicked at src/main.rs:12:5:\nno configuration in /etc/reactor\nnote: run with `RUST_BACKTRACE=1` to display a backtrace",
    "thread 'main' panicked at src/main.rs:12:5: no configuration in /etc/reactor",
  ],
  'a wrong flag before a usage text': [
    'flag provided but not defined: -metrics-addr\nUsage of /manager:\n  -leader-elect\n    \tFail if no lease can be taken\n  -zap-stacktrace-level value\n    \tone of info, error, panic',
    'flag provided but not defined: -metrics-addr',
  ],
  'an error of several lines': [
    'Error: cannot load /etc/app.yaml: yaml: unmarshal errors:\n  line 3: field retension not found in type config.Store',
    'Error: cannot load /etc/app.yaml: yaml: unmarshal errors: line 3: field retension not found in type config.Store',
  ],
  'structured klog': [
    'I0828 13:00:00.000001       1 serving.go:380] Generated self-signed cert\nE0828 13:00:20.000001       1 run.go:74] "command failed" err="open \\"/pki/ca.crt\\": no such file or directory"',
    'command failed: open "/pki/ca.crt": no such file or directory',
  ],
  logfmt: [
    'time="2026-08-28T13:00:00Z" level=info msg="Starting"\ntime="2026-08-28T13:00:01Z" level=fatal msg="Unable to start" error="mkdir /data: permission denied" subsys=daemon',
    'Unable to start: mkdir /data: permission denied',
  ],
  "zap's JSON, with the shutdown after it": [
    `{"level":"error","ts":"2026-08-28T13:00:00Z","logger":"setup","msg":"problem running manager","error":"no matches for kind \\"Gateway\\"","stacktrace":"main.main\\n\\tmain.go:9"}
{"level":"info","ts":"2026-08-28T13:00:00Z","msg":"Stopping and waiting for caches"}`,
    'problem running manager: no matches for kind "Gateway"',
  ],
  "zap's console form": [
    '2026-08-28T13:00:00Z\tERROR\tsetup\tunable to start manager\t{"error": "leader election lost"}\nmain.main\n\t/workspace/main.go:120\nruntime.main\n\t/usr/local/go/src/runtime/proc.go:271',
    'unable to start manager: leader election lost',
  ],
  'Postgres under CloudNativePG': [
    `{"level":"info","logger":"postgres","msg":"record","record":{"log_time":"2026-08-28","error_severity":"PANIC","message":"could not write to file \\"pg_wal/xlogtemp.31\\": No space left on device"}}
{"level":"info","logger":"postgres","msg":"record","record":{"error_severity":"LOG","message":"database system is shut down"}}`,
    'could not write to file "pg_wal/xlogtemp.31": No space left on device',
  ],
  'plain Postgres': [
    '2026-08-28 13:00:00.001 UTC [1] FATAL:  database files are incompatible with server\n2026-08-28 13:00:00.001 UTC [1] DETAIL:  The data directory was initialized by PostgreSQL version 15.',
    'FATAL: database files are incompatible with server DETAIL: The data directory was initialized by PostgreSQL version 15.',
  ],
  "MariaDB's row of errors": [
    `2026-08-28 13:00:00 0 [Note] Starting MariaDB 11.4.3
2026-08-28 13:00:00 0 [ERROR] InnoDB: Missing FILE_CHECKPOINT in the redo log
2026-08-28 13:00:00 0 [ERROR] InnoDB: Log scan aborted
2026-08-28 13:00:00 0 [ERROR] InnoDB: Plugin initialization aborted
2026-08-28 13:00:00 0 [ERROR] Plugin 'InnoDB' registration failed.
2026-08-28 13:00:00 0 [ERROR] Unknown/unsupported storage engine: InnoDB
2026-08-28 13:00:00 0 [ERROR] Aborting`,
    '[ERROR] InnoDB: Missing FILE_CHECKPOINT in the redo log',
    '[ERROR] InnoDB: Plugin initialization aborted',
    "[ERROR] Plugin 'InnoDB' registration failed.",
    '[ERROR] Unknown/unsupported storage engine: InnoDB',
  ],
  MongoDB: [
    '{"t":{"$date":"2026-08-28T13:00:00Z"},"s":"F","c":"CONTROL","id":20573,"ctx":"initandlisten","msg":"Wrong mongod version","attr":{"error":"UPGRADE PROBLEM: Found an invalid featureCompatibilityVersion"}}\n{"s":"I","c":"CONTROL","msg":"Now exiting"}',
    'Wrong mongod version: UPGRADE PROBLEM: Found an invalid featureCompatibilityVersion',
  ],
  Redis: [
    '1:M 28 Aug 2026 13:00:00.001 * Reading RDB base file on AOF loading...\n1:M 28 Aug 2026 13:00:00.002 # Bad file format reading the append only file appendonly.aof.1.incr.aof',
    '# Bad file format reading the append only file appendonly.aof.1.incr.aof',
  ],
  nginx: [
    '/docker-entrypoint.sh: Configuration complete; ready for start up\n2026/08/28 13:00:00 [emerg] 1#1: host not found in upstream "api" in /etc/nginx/conf.d/default.conf:9',
    '[emerg] 1#1: host not found in upstream "api" in /etc/nginx/conf.d/default.conf:9',
  ],
  OVN: [
    '2026-08-28T13:00:00.001Z|00001|vlog|INFO|opened log file\novsdb-server: ovsdb error: /etc/ovn/ovnsb_db.db: cannot identify file type',
    'ovsdb-server: ovsdb error: /etc/ovn/ovnsb_db.db: cannot identify file type',
  ],
  'a traced shell script': [
    '+ set -e\n+ kubectl wait hr/db\nerror: timed out waiting for the condition on helmreleases/db\n+ exit 1',
    'error: timed out waiting for the condition on helmreleases/db',
  ],
  'a retry loop, in colour': [
    [1, 2, 3]
      .map((n) => `\u001b[31mERRO\u001b[0m[000${n}] attempt ${n}: dial tcp 10.96.0.${n}:5432: refused`)
      .join('\n'),
    'ERRO[0003] attempt 3: dial tcp 10.96.0.3:5432: refused (3 times)',
  ],
  'the wrong architecture': ['exec /manager: exec format error', 'exec /manager: exec format error'],
};
