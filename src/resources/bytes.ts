export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

const UNITS = ['B', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];

/** For sentences: `1.5Gi`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))}${UNITS[power]}`;
}

/** A quantity to write into an object, rounded up to whole mebibytes. */
export const formatSize = (bytes: number): string =>
  bytes % GIB === 0 ? `${bytes / GIB}Gi` : `${Math.ceil(bytes / MIB)}Mi`;
