// What only Babylon.js lets a program do.

import * as B from '@babylonjs/core';
import { describe, expect, test } from 'vitest';
import { sequence } from '../support/culler-scenes.js';
import { field } from '../support/engines/rig.js';
import { SLOW } from '../support/slow.js';
import { ENGINES, useEngine } from './engines.js';

describe('Babylon.js', () => {
  const openScene = useEngine(ENGINES[1]);

  function openCrowds(count: number) {
    const opened = openScene();
    const crowds = sequence(count).map((seed) =>
      opened.stage.add({ matrices: field(900, 2, seed) }),
    );
    const meshes = crowds.map(({ meshes: [mesh] }) => mesh as B.Mesh);
    crowds.forEach((crowd, at) => crowd.moveParent([0, 2 * (at + 1 - count), 0], 0, 1));
    return { ...opened, scene: opened.stage.scene as B.Scene, crowds, meshes };
  }

  test('a mesh that is switched off for a render target is culled for the camera', async () => {
    const { scene, meshes, ...opened } = openCrowds(2);
    const target = new B.RenderTargetTexture('', 32, scene);
    target.renderList = meshes;
    target.onBeforeRenderObservable.add(() => meshes[1].setEnabled(false));
    target.onAfterRenderObservable.add(() => meshes[1].setEnabled(true));
    scene.customRenderTargets.push(target);
    const stock = await opened.stockPicture();
    const culling = await opened.cull();
    for (const _ of sequence(2)) await opened.expectPicture(stock, { isCulled: true });
    expect(culling.isCulled(meshes[1])).toBe(true);
  });

  test('vertices that a hook replaces are the ones that are culled', async () => {
    const { meshes, ...opened } = openCrowds(2);
    const positions = meshes[1].getVerticesData('position')!.slice();
    const stretch = (factor: number) =>
      meshes[1].setVerticesData(
        'position',
        positions.map((value, at) => (at % 3 === 1 ? factor * value : 0.3 * value)),
      );
    meshes[0].onAfterRenderObservable.add(() => stretch(14));
    const stock = await opened.stockPicture();
    const culling = await opened.cull();
    culling.configure(meshes[1], { minPixels: 0.01 });
    for (const _ of sequence(2)) {
      stretch(1);
      await opened.expectPicture(stock, { isCulled: true });
    }
  });

  /** Its picture is the engine's own after `prepare`, and again after `change`. */
  async function expectStock(
    isCulled: boolean,
    prepare: (opened: ReturnType<typeof openCrowds>) => unknown,
    change?: (mesh: B.Mesh) => unknown,
  ) {
    const opened = openCrowds(1);
    await prepare(opened);
    const stock = await opened.stockPicture();
    const culling = await opened.cull();
    await opened.expectPicture(stock, { isCulled });
    await change?.(opened.meshes[0]);
    const { pixels, hasCulledDraws } = await opened.shoot();
    const { visible } = await culling.readStats();
    expect([hasCulledDraws, visible < 600, change ? differ(pixels, stock) : true]).toEqual([
      isCulled,
      true,
      true,
    ]);
    culling.dispose();
    await opened.expectPicture(pixels, { isCulled: false });
  }
  const differ = (a: Uint32Array, b: Uint32Array) => a.some((pixel, at) => pixel !== b[at]);

  test('matrices in a StorageBuffer, of which half are cleared', async () => {
    let storage: B.StorageBuffer;
    const useStorage = ({ scene, meshes: [mesh] }) => {
      const engine = scene.getEngine();
      const flags =
        B.Constants.BUFFER_CREATIONFLAG_VERTEX | B.Constants.BUFFER_CREATIONFLAG_READWRITE;
      storage = new B.StorageBuffer(engine, 900 * 64, flags);
      storage.update(field(900));
      for (const column of sequence(4)) {
        const options = { stride: 16, instanced: true, offset: 4 * column, size: 4 };
        mesh.setVerticesBuffer(
          new B.VertexBuffer(engine, storage.getBuffer(), `world${column}`, options),
        );
      }
    };
    await expectStock(true, useStorage, () => storage.clear(0, 450 * 64));
  });

  test('vertices that a ComputeShader has made nine times as tall', () =>
    expectStock(true, async ({ scene, meshes: [mesh], shoot }) => {
      const computeSource = `@group(0) @binding(0) var<storage, read_write> numbers: array<f32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) thread: vec3u) {
          numbers[3 * thread.x + 1] *= 9.0;
        }`;
      const bindingsMapping = { numbers: { group: 0, binding: 0 } };
      const shader = new B.ComputeShader(
        '',
        scene.getEngine(),
        { computeSource },
        { bindingsMapping },
      );
      shader.setStorageBuffer('numbers', mesh.getVertexBuffer('position')!.getBuffer()!);
      await shader.dispatchWhenReady(24);
      await shoot();
    }));

  test('an update of one vertex', () =>
    expectStock(
      true,
      () => {},
      (mesh) =>
        mesh.geometry!.updateVerticesDataDirectly('position', Float32Array.of(0.5, 9, 0.5), 0),
    ));

  test('a geometry that has dropped its copy', () =>
    expectStock(true, ({ meshes }) => meshes[0].geometry!.clearCachedData()));

  test.each([
    ['Int16Array', Int16Array, false, 2 ** -10],
    ['normalized Int8Array', Int8Array, true, 1],
  ] as const)('positions in an %s', (_, Numbers, normalized, scale) =>
    expectStock(true, ({ scene, meshes: [mesh] }) => {
      const own = mesh.getVerticesData('position')!;
      const most = normalized ? 254 : 1024;
      const data = Numbers.from(sequence(4 * 24), (at) =>
        at % 4 < 3 ? most * own[at - (at >> 2)] : 0,
      );
      const options = { stride: 4, size: 3, normalized };
      mesh.setVerticesBuffer(new B.VertexBuffer(scene.getEngine(), data, 'position', options));
      const scaled = field(900).map((value, at) => (at % 16 < 12 ? value * scale : value));
      mesh.thinInstanceSetBuffer('matrix', scaled, 16);
    }),
  );

  test.each([
    ['worldPos=finalWorld*', 'worldPos=0.5*finalWorld*'],
    ['vertexOutputs.vPositionW=', 'vertexOutputs.position.x*=0.5;vertexOutputs.vPositionW='],
    ['vertexOutputs.position=', 'worldPos.x *= 0.5;vertexOutputs.position='],
    ['vertexOutputs.position=', 'worldPos[ 0 ] *= .5;vertexOutputs.position='],
    ['finalWorld=mesh.world*finalWorld;', ''],
    ['vertexOutputs.position=', 'let at=&worldPos;(*at).x*=0.5;vertexOutputs.position='],
  ])('a stock shader in which %s has become %s', (before, after) =>
    expectStock(false, ({ meshes: [mesh] }) => {
      mesh.material!.customShaderNameResolve = (name, _, __, ___, defines, ____, options) => {
        // Another define makes it another effect.
        Object.assign(defines, { [`CHANGED_${after.length}`]: true }).rebuild();
        options!.processFinalCode = (_stage, code) =>
          code.replace('worldPos: vec4f=', 'worldPos=').replace(before, after);
        return name;
      };
    }),
  );

  test.each([Float32Array, Array])('interleaved positions that come second, in a %o', (Numbers) =>
    expectStock(true, ({ scene, meshes: [mesh] }) => {
      const kinds = ['normal', 'position'];
      const [normals, positions] = kinds.map((kind) => mesh.getVerticesData(kind)!.slice());
      positions[3 * 23] = 9;
      const numbers = sequence(6 * 24).map(
        (at) => (at % 6 < 3 ? normals : positions)[3 * Math.floor(at / 6) + (at % 3)],
      );
      const buffer = new B.Buffer(
        scene.getEngine(),
        (Numbers as ArrayConstructor).from(numbers),
        false,
        6,
      );
      kinds.forEach((kind, at) =>
        mesh.setVerticesBuffer(buffer.createVertexBuffer(kind, 3 * at, 3)),
      );
    }),
  );

  test.each([1, 0.5])('a hook binds a world matrix of scale %d', (scale) =>
    expectStock(scale === 1, ({ meshes: [mesh] }) =>
      mesh.material!.onBindObservable.add(() =>
        mesh.transferToEffect(B.Matrix.Scaling(scale, scale, scale)),
      ),
    ),
  );

  const STOCK_SHADERS: Record<string, (scene: B.Scene, mesh: B.Mesh) => unknown> = {
    depth: (scene) => scene.enableDepthRenderer(),
    geometry: (scene) => scene.enableGeometryBufferRenderer(),
    glow: (scene) => new B.GlowLayer('', scene),
    outline: (_, mesh) => (mesh.renderOutline = true),
    selection: (scene, mesh) => new B.SelectionOutlineLayer('', scene).addSelection(mesh),
    'light scattering': (scene) =>
      new B.VolumetricLightScatteringPostProcess('', 1, scene.activeCamera),
  };
  test.each(Object.keys(STOCK_SHADERS))(
    'the %s shader is known to be plain',
    SLOW,
    async (name) => {
      const {
        scene,
        meshes: [mesh],
        ...opened
      } = openCrowds(1);
      STOCK_SHADERS[name](scene, mesh);
      const culling = await opened.cull();
      for (const _ of sequence(3)) await opened.shoot();
      expect([opened.draws.count() > 0, culling.isCulled(mesh)]).toEqual([true, true]);
    },
  );

  test('a projective pre-transform', () =>
    expectStock(false, ({ meshes: [mesh] }) =>
      mesh.setPreTransformMatrix(
        B.Matrix.FromArray([9, 0, 0, 0, 0, 1, 0, -1, 0, 0, 9, 0, 0, 0, 0, 9]),
      ),
    ));

  test('the stats of a frame graph', async () => {
    const { scene, ...opened } = openCrowds(1);
    const graph = new B.FrameGraph(scene);
    const [color, depth] = [
      B.Constants.TEXTUREFORMAT_RGBA,
      B.Constants.TEXTUREFORMAT_DEPTH32_FLOAT,
    ].map((format) =>
      graph.textureManager.createRenderTargetTexture('', {
        size: { width: 100, height: 100 },
        sizeIsPercentage: true,
        options: { formats: [format], types: [B.Constants.TEXTURETYPE_UNSIGNED_BYTE] },
      }),
    );
    const task = Object.assign(new B.FrameGraphObjectRendererTask('', graph, scene), {
      targetTexture: color,
      depthTexture: depth,
      camera: scene.activeCamera,
      objectList: { meshes: scene.meshes, particleSystems: [] },
    });
    graph.addTask(task);
    await graph.buildAsync();
    const culling = await opened.cull();
    await opened.shoot();
    const plain = await culling.readStats();
    scene.frameGraph = graph;
    expect((await opened.shoot()).hasCulledDraws).toBe(true);
    const { frame, tested, visible } = await culling.readStats();
    expect({ frame, tested, visible }).toEqual({ frame: 2, tested: 900, visible: plain.visible });
  });

  test('the stats leave out a mesh that has just been disposed of', async () => {
    const { meshes, ...opened } = openCrowds(2);
    const culling = await opened.cull();
    await opened.shoot();
    meshes[1].dispose();
    expect((await culling.readStats()).tested).toBe(900);
  });
});
