// An engine that differs inside must draw alone. The engine needs its own members, so a test takes each
// away from the adapter's code only, as a new name for it would.

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as THREE from 'three/webgpu';
import { SyntaxKind } from 'typescript/ast';
import { API } from 'typescript/sync';
import { describe, expect, onTestFinished, test } from 'vitest';
import { internals as babylon } from '../../src/adapters/babylon/internals.js';
import { internals as playcanvas } from '../../src/adapters/playcanvas/internals.js';
import { internals as three } from '../../src/adapters/three/internals.js';
import { sequence } from '../support/culler-scenes.js';
import { field, placed } from '../support/engines/rig.js';
import { sourceFiles } from '../support/imports.js';
import { SLOW } from '../support/slow.js';
import { gatherWarnings } from '../support/warnings.js';
import { ENGINES, useEngine } from './engines.js';

const TABLES = { three, babylon, playcanvas };
/** Without these the picture would be wrong, and nothing would throw. */
const SILENT = {
  three: ['BatchedMesh._visibilityChanged'],
  babylon: ['PluginManager._activePlugins', 'RenderTarget._disableEngineYFlip'],
  playcanvas: ['DeviceInDraw.shader'],
};

const rowsOf = ({ owners }) =>
  Object.entries(owners).flatMap(([kind, members]) =>
    Object.keys(members).map((name) => `${kind}.${name}`),
  );

function isAdapterCalling(accessor) {
  const prepareStackTrace = Reflect.get(Error, 'prepareStackTrace');
  const { stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 2 });
  const trace = {};
  Error.captureStackTrace(trace, accessor);
  const file = trace.stack.map((site) => site.getFileName()).find(Boolean);
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return /src[\\/]adapters/.test(file);
}

/** Returns what puts it back. */
function hideFromAdapter(owner: object, name: string) {
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const shadowed = Object.create(Object.getPrototypeOf(owner), own ? { [name]: own } : {});
  let inherited = shadowed;
  while (inherited && !Object.hasOwn(inherited, name)) inherited = Object.getPrototypeOf(inherited);
  const accessors = inherited ? Object.getOwnPropertyDescriptor(inherited, name)! : {};
  function read() {
    if (isAdapterCalling(read)) return undefined;
    return accessors.get ? accessors.get.call(this) : shadowed[name];
  }
  function write(value) {
    if (accessors.set) accessors.set.call(this, value);
    else if (this === owner) shadowed[name] = value;
    else Object.defineProperty(this, name, { value, writable: true, configurable: true });
  }
  Object.defineProperty(owner, name, {
    get: read,
    set: write,
    configurable: true,
    enumerable: own?.enumerable,
  });
  return () => {
    const last = Object.getOwnPropertyDescriptor(shadowed, name);
    if (last) Object.defineProperty(owner, name, last);
    else delete owner[name];
  };
}

/** Runs something while `name in owner` is false. */
function withoutMember(owner: object, name: string | undefined, run: () => unknown) {
  const removed = [];
  for (let holder = owner; holder && name; holder = Object.getPrototypeOf(holder)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, name);
    if (descriptor && Reflect.deleteProperty(holder, name)) removed.push([holder, descriptor]);
  }
  try {
    return run();
  } finally {
    for (const [holder, descriptor] of removed) Object.defineProperty(holder, name, descriptor);
  }
}

/** Tells of each object that the adapter opens. That is then checked without the member that `onOwner` names. */
function watchOwners(table, onOwner: (kind: string, owner: object) => string | undefined) {
  for (const method of ['open', 'openIfAny']) {
    const stock = table[method].bind(table);
    table[method] = (kind, owner) =>
      withoutMember(owner, onOwner(kind, owner), () => stock(kind, owner));
    onTestFinished(() => void Reflect.deleteProperty(table, method));
  }
}

function addBatch(scene: THREE.Scene) {
  const batch = new THREE.BatchedMesh(300, 24, 36, new THREE.MeshNormalMaterial());
  const box = batch.addGeometry(new THREE.BoxGeometry(0.4, 0.4, 0.4));
  for (const id of sequence(300))
    batch.setMatrixAt(batch.addInstance(box), new THREE.Matrix4().makeTranslation(id - 150, 4, 0));
  scene.add(batch);
}

function addOrdinaryMeshes(scene: THREE.Scene) {
  const material = new THREE.MeshBasicMaterial({ color: 'red' });
  for (const id of sequence(70)) {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(0.1, 0.1, 0.1), material);
    scene.add(
      mesh
        .translateX(id / 8 - 4)
        .translateY(2.5)
        .translateZ(-3),
    );
  }
}

for (const engine of ENGINES)
  describe(engine.name, () => {
    const table = TABLES[engine.folder];
    const openScene = useEngine(engine, { antialias: true });

    async function expectEngineToDrawWithout(rows: string[]) {
      const scene = openScene();
      const { stage } = scene;
      const warnings = gatherWarnings();
      // Between them, these make the adapter use all that it has.
      const crowd = stage.add({ matrices: field(400) });
      const tiles = placed(sequence(300).map((x) => [1.5 * x - 200, 3 + x / 1000, 0]));
      stage.add({ matrices: tiles, shape: 'tile' });
      stage.addBlock([0, 1.1, -5], [4, 2.2, 0.2]);
      stage.addShadows('spot');
      stage.addPostProcess();
      if (engine.folder === 'three')
        for (const add of [addBatch, addOrdinaryMeshes]) add(stage.scene);
      const lods = [scene.lod('box', 12), scene.lod('box')];
      await scene.shoot();
      const stock = await scene.stockPicture();

      const owners = new Map(Object.keys(table.owners).map((kind) => [kind, new Set()]));
      const restorers = new Map();
      let hidden: string[] = [];
      function hide(kind, owner) {
        owners.get(kind).add(owner);
        if (kind !== hidden[0]) return undefined;
        if (!restorers.has(owner)) restorers.set(owner, hideFromAdapter(owner, hidden[1]));
        return hidden[1];
      }
      watchOwners(table, hide);

      async function play() {
        const culling = await scene.cull({ occlusion: true });
        culling.configure(crowd.meshes[0], { lods });
        await crowd.shiftOnGpu?.(0);
        await culling.ready();
        const frames = [];
        for (const _ of sequence(2)) {
          const { pixels, hasCulledDraws } = await scene.shoot();
          const differing = pixels.filter((pixel, at) => pixel !== stock[at]).length;
          frames.push({ differing, hasCulledDraws });
        }
        const { tested } = await culling.readStats();
        const isCulled = culling.isCulled(crowd.meshes[0]);
        culling.dispose();
        return { frames, isCulled, hasStats: tested > 0, warnings: warnings.splice(0) };
      }
      const culledFrame = { differing: 0, hasCulledDraws: true };
      const whole = {
        frames: [culledFrame, culledFrame],
        isCulled: true,
        hasStats: true,
        warnings: [],
      };
      expect(await play()).toEqual(whole);

      for (const row of rows) {
        hidden = row.split('.');
        for (const owner of owners.get(hidden[0])) hide(hidden[0], owner);
        expect.soft(await play(), row).toEqual({
          // A member of an object that comes in mid-frame stops the draws from there on.
          frames: [
            expect.objectContaining({ differing: 0 }),
            { differing: 0, hasCulledDraws: false },
          ],
          isCulled: false,
          hasStats: false,
          warnings: [
            expect.stringContaining(`has no ${row}, so it draws the scene without culling`),
          ],
        });
        hidden = [];
        for (const restore of restorers.values()) restore();
        restorers.clear();
      }
      expect(await play()).toEqual(whole);
    }

    test(`draws alone, with one warning, without ${SILENT[engine.folder].join(' or ')}`, () =>
      expectEngineToDrawWithout(SILENT[engine.folder]));

    test('does so without each member of its table in turn', SLOW, () =>
      expectEngineToDrawWithout(rowsOf(table)),
    );

    const files = sourceFiles(`src/adapters/${engine.folder}`);

    test('has every name with an underscore in its table', () => {
      const names = files.flatMap((file) => readFileSync(file, 'utf8').match(/\b_[a-z]\w+/g) ?? []);
      const listed = new Set(Object.values(table.owners).flatMap(Object.keys));
      expect(names.filter((name) => !listed.has(name))).toEqual([]);
    });

    test("reads no member that the engine's declarations hide, but through its table", () => {
      const api = new API({ cwd: resolve('.') });
      onTestFinished(() => api.close());
      const program = api.createProgram(
        files.map((file) => resolve(file)),
        { types: [] },
      );
      const { checker } = program.getProject();
      const used = new Map<string, string>();
      function visit(node) {
        const isAccess = node.kind === SyntaxKind.PropertyAccessExpression;
        const isBinding = node.parent?.kind === SyntaxKind.ObjectBindingPattern;
        const name = (node.propertyName ?? node.name)?.text;
        const symbol = isAccess
          ? checker.getSymbolAtLocation(node.name)
          : isBinding &&
            checker
              .getPropertiesOfType(checker.getTypeAtLocation(node.parent))
              .find((one) => one.name === name);
        const [declaration] = symbol?.declarations ?? [];
        if (/node_modules\/(playcanvas|@babylonjs|@types\/three)/.test(declaration?.path)) {
          const declared = declaration.resolve();
          used.set(
            `${declared.parent.name?.text}.${name}`,
            declared.getFullText().split(declared.getText())[0],
          );
        }
        node.forEachChild(visit);
      }
      for (const file of files) visit(program.getSourceFile(resolve(file)));
      expect(used.size).toBeGreaterThan(30);
      const hidden = [...used].filter(([, comment]) => /@(ignore|internal|private)/.test(comment));
      expect(hidden.map(([name]) => name)).toEqual([]);
    });
  });
