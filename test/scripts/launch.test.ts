import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runNode } from '../support/child-process.js';

const launch = (args, env = {}) =>
  runNode(['scripts/launch.ts', ...args], { WEBGPU_CULL_ADAPTER: '', ...env });

test('passes arguments in and the exit status out', () => {
  const script = 'console.log(process.argv.slice(1).join()); process.exitCode = 3;';
  const result = launch(['-e', script, '--', '--size', '5']);
  expect(result).toMatchObject({ status: 3, stdout: '--size,5\n' });
  expect(result.stderr).toMatch(/Using .+ \((software|hardware)\)/);
});

test('refuses an unknown adapter name', () => {
  const result = launch(['-e', ''], { WEBGPU_CULL_ADAPTER: 'warp' });
  expect(result.status).toBe(1);
  expect(result.stderr).toContain("WEBGPU_CULL_ADAPTER is 'warp'; use swiftshader or lavapipe");
});

test('gives the remedy when lavapipe is asked for without micromamba', () => {
  const empty = mkdtempSync(join(tmpdir(), 'launch-'));
  onTestFinished(() => rmSync(empty, { recursive: true }));
  const env = { WEBGPU_CULL_ADAPTER: 'lavapipe', PATH: empty, XDG_CACHE_HOME: empty };
  const result = launch(['-e', ''], env);
  expect(result.status).toBe(1);
  expect(result.stderr).toContain('Install micromamba');
});
