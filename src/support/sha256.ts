/** In lower-case hex. The module is loaded on first use, which `explain` never makes. */
export const sha256 = (data: string | Uint8Array): string =>
  process.getBuiltinModule('node:crypto').createHash('sha256').update(data).digest('hex');
