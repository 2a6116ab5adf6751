import { join, relative } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { ROOT } from '../support/cli.js';

// The source is read, and not a set of reports, so that a step which no test reaches is pinned too.
const BUILDERS = { step: 'floor', disruptive: 'disruptive', destructive: 'destructive' };

const { options, fileNames } = ts.parseJsonConfigFileContent(
  ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile).config,
  ts.sys,
  ROOT,
);
const program = ts.createProgram(fileNames, { ...options, incremental: false, tsBuildInfoFile: undefined });
const checker = program.getTypeChecker();

/** The builders that an expression may be: `step`, or `(mayRoll ? step : disruptive)`. */
function buildersIn(callee: ts.Expression): string[] {
  if (ts.isParenthesizedExpression(callee)) return buildersIn(callee.expression);
  if (ts.isConditionalExpression(callee)) return [callee.whenTrue, callee.whenFalse].flatMap(buildersIn);
  return ts.isIdentifier(callee) && Object.hasOwn(BUILDERS, callee.text) ? [BUILDERS[callee.text]] : [];
}

const makesAStep = (call: ts.CallExpression) =>
  checker.getResolvedSignature(call)?.declaration?.getSourceFile().fileName.endsWith('remedies/step.ts');

function operationsIn(argument: ts.Expression | undefined): string {
  const type = argument && checker.getTypeAtLocation(argument);
  const names = (type?.isUnion() ? type.types : type ? [type] : []).flatMap((one) => {
    const tag = one.getProperty('type');
    return tag ? [JSON.parse(checker.typeToString(checker.getTypeOfSymbol(tag)))] : [];
  });
  return [...new Set(names)].sort().join('|') || 'manual';
}

function rowOf(call: ts.CallExpression): string {
  const [description, operation, more] = call.arguments;
  const risk = buildersIn(call.expression).join('|') || `by ${call.expression.getText()}`;
  const flags = ['onlyIf', 'standsAlone', 'again'].filter(
    (key) => more && checker.getTypeAtLocation(more).getProperty(key),
  );
  const words = description
    .getText()
    .replace(/\$\{[^}]*\}/g, '…')
    .replace(/['"`]/g, '')
    .replace(/\s+/g, ' ');
  return `  ${[operationsIn(operation), risk, ...flags].join(' ')}: ${words.slice(0, 70).trimEnd()}`;
}

function rowsIn(node: ts.Node): string[] {
  const rows = ts.isCallExpression(node) && node.arguments.length > 0 && makesAStep(node) ? [rowOf(node)] : [];
  ts.forEachChild(node, (child) => void rows.push(...rowsIn(child)));
  return rows;
}

it("every step's operation, risk and condition is as reviewed", { timeout: 300_000 }, async () => {
  const sections = fileNames.toSorted().flatMap((name) => {
    const file = program.getSourceFile(name);
    const rows = file.text.includes('/step.js') ? rowsIn(file) : [];
    return rows.length > 0 ? [relative(ROOT, name), ...rows] : [];
  });
  const header = '# operation, risk (floor: as src/remedies/risk.ts rates the operation), options: description';
  await expect(`${[header, ...sections].join('\n')}\n`).toMatchFileSnapshot('steps.txt');
});
