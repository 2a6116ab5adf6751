const SCALE: Record<string, number> = { n: 1e-9, u: 1e-6, m: 1e-3, '': 1 };
for (const [index, prefix] of [...'KMGTPE'].entries()) {
  SCALE[prefix === 'K' ? 'k' : prefix] = 1000 ** (index + 1);
  SCALE[`${prefix}i`] = 1024 ** (index + 1);
}

/** The value of a Kubernetes quantity such as `4Gi`, `500m` or `1e3`. */
export function parseQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return quantity;
  if (typeof quantity !== 'string') return undefined;
  const [, amount, suffix = ''] =
    /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]{0,2})$/.exec(quantity) ?? [];
  const scale = SCALE[suffix];
  return amount === undefined || scale === undefined ? undefined : Number((Number(amount) * scale).toPrecision(15));
}
