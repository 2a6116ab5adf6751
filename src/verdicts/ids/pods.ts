export type PodCheckId = 'pods-failing';
