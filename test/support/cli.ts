import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'bin/run.js');

interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  cwd?: string;
}

/** Starts a program with none of this machine's cluster, proxy or colour settings. */
export function start(program: string, args: string[], { env, input, cwd }: RunOptions = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: join(tmpdir(), 'cozy-no-home'), ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => undefined).end(input);
  const finished = new Promise<typeof output & { status: number | null; signal: string | null }>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => resolve({ ...output, status, signal }));
  });
  return { child, output, finished };
}

export const startCozy = (args: string[], options?: RunOptions) => start(process.execPath, [BIN, ...args], options);

/** Runs the built CLI to its end. */
export const cozy = (args: string[], options?: RunOptions) => startCozy(args, options).finished;

/** A folder that is removed when the test ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'cozy-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function scratchFile(name: string, content: string | Buffer): string {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

export const dumpFile = (objects: object[]) =>
  scratchFile('cluster.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
