/** How to reach a cluster. Each field means what the flag of that name does. */
export interface ConnectionOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly cluster?: string;
  readonly user?: string;
  readonly as?: string;
  readonly asGroup?: readonly string[];
  /** In milliseconds. */
  readonly requestTimeout?: number;
  readonly concurrency?: number;
  readonly allNamespaces?: boolean;
}

/** What to read and how to judge it. Each field means what the flag of that name does. */
export interface DoctorOptions extends ConnectionOptions {
  /** Files, folders or archives to read instead of a cluster. */
  readonly from?: readonly string[];
  readonly assumeComplete?: boolean;
  /** In epoch milliseconds. */
  readonly now?: number;
  readonly namespace?: string;
  readonly check?: readonly string[];
  readonly skip?: readonly string[];
  /** The path of a configuration file. */
  readonly config?: string;
  readonly clusterName?: string;
  readonly incident?: string;
  /** False for `--no-logs`. */
  readonly logs?: boolean;
  /** False for `--no-metrics`. */
  readonly metrics?: boolean;
}
