import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from './support/cli.js';

const SOURCE = join(ROOT, 'src');

function importsOf(file: string): string[] {
  const found = readFileSync(join(SOURCE, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']*)\.js'/g);
  return [...found].map(([, path]) => join(dirname(file), `${path}.ts`));
}

it('has no cycle of imports, of types or of values', () => {
  const cycles = [];
  const done = new Set();
  const visit = (file: string, trail: string[]) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    else if (!done.has(file)) {
      for (const next of importsOf(file)) visit(next, [...trail, file]);
      done.add(file);
    }
  };
  for (const file of readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }))
    if (file.endsWith('.ts')) visit(file, []);
  expect(done.size).toBeGreaterThan(100);
  expect(cycles).toEqual([]);
});
