// The files in surface/ are what users rely on. A line may be added, with `vitest -u`.
// One that changes or goes breaks their programs.

import { spawnSync } from 'node:child_process';
import {
  copyFile,
  mkdir,
  mkdtemp,
  readdir,
  readFile,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { TemplateInfo, TypeInfo } from 'wgsl_reflect';
import { WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import * as root from 'webgpu-cull';
import * as babylon from 'webgpu-cull/babylon';
import * as lods from 'webgpu-cull/lods';
import * as math from 'webgpu-cull/math';
import * as node from 'webgpu-cull/node';
import * as playcanvas from 'webgpu-cull/playcanvas';
import * as three from 'webgpu-cull/three';
import * as wgsl from 'webgpu-cull/wgsl';
import { referencePages } from '../../scripts/api-reference.js';
import { readDeclarations, type Declared } from '../../scripts/declarations.js';
import { cpuFunctions, twinName } from '../math/parity/twins/catalog.js';

const STABLE_CONSTANT =
  /^(SCALAR_(PI|DEG_TO_RAD|RAD_TO_DEG|MIN_SCALE|MAX)|DEPTH_(?!RANGES)\w+|HANDEDNESS_(RIGHT|LEFT)|FRUSTUM_(NEAR|FAR|LEFT|RIGHT|TOP|BOTTOM)|CONTAINMENT_\w+|FAR_INFINITE)$/;

const expectSnapshot = (lines: string[], name: string) =>
  expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`surface/${name}.txt`);

function tsc(...args: string[]) {
  const command = ['node_modules/typescript/bin/tsc', ...args];
  const { status, stdout } = spawnSync(process.execPath, command, { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
}

test('the values of each entry point', async () => {
  const namespaces = Object.entries(math).map(([name, value]) => [`math.${name}`, value] as const);
  const lines = [
    ...Object.entries({ root, babylon, lods, math, node, playcanvas, three, wgsl }),
    ...namespaces,
  ].flatMap(([owner, members]) =>
    Object.entries(members).map(
      ([name, value]) => `${owner}.${name}: ${typeof value === 'number' ? value : typeof value}`,
    ),
  );
  await expectSnapshot(lines.sort(), 'values');
});

test('the WGSL functions, struct layouts and constants', async () => {
  const { combine, ...strings } = wgsl;
  const code = combine(...Object.values(strings));
  const { functions, structs } = new WgslReflect(code);
  const twins = new Set([...cpuFunctions.keys()].map(twinName));
  const typeName = (type: TypeInfo): string => {
    const { format, count } = type as TemplateInfo & { count?: number };
    return type.isArray ? `array<${typeName(format!)}, ${count}>` : type.name;
  };
  const lines: string[] = [
    ...functions
      .filter(({ name }) => twins.has(name))
      .map(({ name, arguments: inputs, returnType }) => {
        const types = inputs.map(({ type }) => typeName(type));
        return `fn ${name}(${types.join(', ')}) -> ${typeName(returnType!)}`;
      }),
    ...structs.map(({ name, size, members }) => {
      const fields = members.map((one) => `${one.name}: ${typeName(one.type)} at ${one.offset}`);
      return `struct ${name}, ${size} bytes { ${fields.join(', ')} }`;
    }),
    ...[...code.matchAll(/^const (\w+).*;/gm)]
      .filter(([, name]) => STABLE_CONSTANT.test(name))
      .map(([line]) => line),
  ];
  await expectSnapshot(lines.sort(), 'wgsl');
});

describe('the built declarations', () => {
  let project: string;
  let declared: Declared[];
  beforeAll(async () => {
    project = await mkdtemp(join(tmpdir(), 'webgpu-cull-surface-'));
    const installed = join(project, 'node_modules/webgpu-cull');
    await mkdir(installed, { recursive: true });
    for (const name of ['@types', '@babylonjs', 'playcanvas'])
      await symlink(resolve('node_modules', name), join(project, 'node_modules', name), 'junction');
    await copyFile('package.json', join(installed, 'package.json'));
    tsc('--project', 'tsconfig.build.json', '--outDir', join(installed, 'dist'));
    declared = readDeclarations(installed);
  });
  afterAll(() => rm(project, { recursive: true }));

  test('hold these types, members and signatures', async () => {
    const isMath = ({ entry }: Declared) => entry === 'webgpu-cull/math';
    const mathNames = new Set(declared.filter(isMath).map(({ name }) => name));
    const isRepeat = ({ entry, name }: Declared) => entry === 'webgpu-cull' && mathNames.has(name);
    expect(declared.filter(isRepeat)).toHaveLength(mathNames.size);
    const lines = declared
      .filter((one) => !isRepeat(one))
      .map(({ entry, name, text }) => `${entry} ${name}: ${text}`);
    await expectSnapshot(lines, 'types');
  });

  test('have a doc comment on every export and member', () => {
    expect(declared.map(({ name }) => name)).toContain('View.readStats');
    expect(declared.filter(({ doc }) => !doc).map(({ name }) => name)).toEqual([]);
  });

  test('are what docs/api says; if not, run `npm run reference`', async () => {
    const pages = referencePages(declared);
    expect(pages['core.md']).toContain(
      '- `readStats(options?: RequestOptions): Promise<ViewStats>`',
    );
    expect((await readdir('docs/api')).sort()).toEqual(Object.keys(pages).sort());
    for (const [file, text] of Object.entries(pages))
      expect((await readFile(`docs/api/${file}`, 'utf8')).replaceAll('\r\n', '\n'), file).toBe(
        text,
      );
  });

  test("type-check in a user's project, with skipLibCheck off", async () => {
    const program = `
      import { createBoundsService, type View } from 'webgpu-cull';
      import { frustum, mat4 } from 'webgpu-cull/math';
      import { requestDevice } from 'webgpu-cull/node';
      import { combine, quat } from 'webgpu-cull/wgsl';

      declare const view: View;
      const device = await requestDevice();
      device.createShaderModule({ code: combine(quat) });
      const service = await createBoundsService(device);
      const kept = await service.cull(service.createBoxes([]), frustum.fromMatrix(mat4.identity()));
      // Results go to APIs that refuse shared memory, with no cast.
      new Blob([kept, await view.readVisible()]);
      // @ts-expect-error Only the CPU service has it.
      service.cullSync;
      // @ts-expect-error Only the entry points can be imported.
      await import('webgpu-cull/dist/errors.js');`;
    await writeFile(join(project, 'main.mts'), program);
    await writeFile(join(project, 'three.mts'), "export * from 'webgpu-cull/three';");
    const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [] };
    await writeFile(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    tsc('--project', project);
  });
});
