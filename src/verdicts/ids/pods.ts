export type PodCheckId = 'pods-failing' | 'cronjob-stalled';
