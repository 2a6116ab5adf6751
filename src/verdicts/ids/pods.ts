export type PodCheckId = 'pods-failing' | 'cronjob-stalled' | 'workload-stopped';
