import { Environment } from '@marcbachmann/cel-js';
import * as v from 'valibot';
import type { KubeObject } from '../resources/object.js';
import { isRecord } from '../support/collections.js';
import { messageOf } from '../support/errors.js';
import { refusal, refusing, text } from './fields.js';

const PARTS = ['metadata', 'spec', 'status'];

const environment = PARTS.reduce(
  (known, part) => known.registerVariable(part, 'map'),
  new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable('apiVersion', 'string')
    .registerVariable('kind', 'string')
    .registerVariable('now', 'google.protobuf.Timestamp'),
);

export type Path = readonly string[];

export interface Expression {
  readonly source: string;
  /** The fields of an object that it names: `spec.replicas`, or `status.conditions` for all beneath. */
  readonly paths: readonly Path[];
  /** Throws, for one, when the object lacks a field that it names. */
  evaluate(object: KubeObject, now: number): unknown;
}

/** The library's messages go on to draw the expression. */
const firstLine = (error: unknown) => messageOf(error).split('\n')[0] ?? '';

function pathOf(node: unknown): Path | undefined {
  if (!isRecord(node)) return undefined;
  const { op, args } = node;
  if (op === 'id') return typeof args === 'string' && PARTS.includes(args) ? [args] : undefined;
  if (!['.', '.?', '[]', '[?]'].includes(String(op)) || !Array.isArray(args)) return undefined;
  const [parent, field] = args as unknown[];
  const key = isRecord(field) && field.op === 'value' ? field.args : field;
  const above = typeof key === 'string' && pathOf(parent);
  return above ? [...above, key] : undefined;
}

function pathsIn(node: unknown): Path[] {
  if (Array.isArray(node)) return node.flatMap(pathsIn);
  const path = pathOf(node);
  return path ? [path] : isRecord(node) ? pathsIn(node.args) : [];
}

/** CEL tells integers from doubles, and Kubernetes' counts are integers. */
function withIntegers(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withIntegers);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, withIntegers(one)]));
  return Number.isInteger(value) ? BigInt(value as number) : value;
}

function compile(source: string): Expression {
  const program = environment.parse(source);
  return {
    source,
    paths: pathsIn(program.ast),
    evaluate(object, now) {
      try {
        return program({ spec: {}, status: {}, ...(withIntegers(object) as object), now: new Date(now) }) as unknown;
      } catch (error) {
        throw new Error(`${firstLine(error)}, in ${source}`, { cause: error });
      }
    },
  };
}

/** CEL text that gives one of these types, or one that only an object can tell. */
export const expression = (...types: string[]) =>
  v.pipe(
    text,
    refusing((source: string) => {
      const { valid, type = '', error } = environment.check(source);
      if (!valid)
        return refusal(`is not valid CEL: ${firstLine(error)}`, 'It may read metadata, spec, status and now.');
      return [...types, 'dyn'].includes(type) ? undefined : refusal(`gives ${type}, not ${types[0]}`);
    }),
    v.transform(compile),
  );
