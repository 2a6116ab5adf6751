import type { PostgresCluster } from '../../resources/kinds/postgres.js';
import { annotationOf, isDeleting } from '../../resources/object.js';

export const OPERATOR_NAMESPACE = 'cozy-postgres-operator';

export const isResting = (cluster: PostgresCluster): boolean =>
  isDeleting(cluster) || annotationOf(cluster, 'cnpg.io/hibernation') === 'on';

export const isDiskFull = (cluster: PostgresCluster): boolean => cluster.status?.phase === 'Not enough disk space';
