// A culler beside a model of it. Every cull is read back in every way, and held to the oracle.
import { expect, onTestFinished } from 'vitest';
import { createCuller } from 'webgpu-cull';
import type { CullerOptions, InstanceUpdate, View, ViewFilters, ViewOptions } from 'webgpu-cull';
import { readBuffer, stridedBuffer } from './buffers.js';
import { lensOf, type TestCamera } from './cameras.js';
import { allowedOutcomes, ANY_LOD, REASONS, SceneModel } from './culler-oracle.js';
import { readDraws, sequence, submitCull } from './culler-scenes.js';
import { depthTextureOf } from './depth-textures.js';
import { storedDepth } from './occlusion-reference.js';
import { testDevice } from './device.js';

/** Where matrices live: uploaded in either precision, or in a buffer of the caller's. */
export const SOURCES = ['f32', 'f64', 'direct'] as const;
export type Source = (typeof SOURCES)[number];
export type Shot = ViewFilters & { view: View; camera: TestCamera; wall?: number };

const DIRECT = { width: 16, offset: 272, stride: 80 };

interface ViewRecord {
  readonly options: ViewOptions;
  readonly history: Map<number, number>;
  frame: number;
  camera?: TestCamera;
}

export async function checkedCuller(
  source: Source,
  options: CullerOptions,
  given?: GPUDevice,
  mostCapacity = options.capacity,
) {
  const device = given ?? (await testDevice());
  const culler = await createCuller(device, options);
  const scene = new SceneModel(options.meshes);
  const records = new Map<View, ViewRecord>();
  const tally = { drawn: 0, undecided: 0, judged: 0, outcomes: 0 };
  const direct =
    source === 'direct' && stridedBuffer(device, new Float32Array(16 * mostCapacity), DIRECT);
  const held = new Float32Array(direct ? direct.buffer.size / 4 : 0).fill(NaN);
  const heldAt = (id: number) => (DIRECT.offset + id * DIRECT.stride) / 4;
  onTestFinished(() => culler.destroy());

  /** Edits the model and the caller's buffer, and returns the matrices that the culler is given. */
  function stage(update: InstanceUpdate) {
    const Numbers = source === 'f64' ? Float64Array : Float32Array;
    const matrices = update.matrices && new Numbers(update.matrices);
    scene.update({ ...update, matrices });
    if (!direct || !matrices) return matrices;
    Array.from(update.ids, (id, i) => held.set(matrices.subarray(16 * i, 16 * i + 16), heldAt(id)));
    device.queue.writeBuffer(direct.buffer, 0, held);
    return undefined;
  }

  function checkMatrix(id: number, floats: Float32Array, first: number, eye?: readonly number[]) {
    const { matrix, box } = scene.instances.get(id)!;
    for (let at = 0; at < 16 && box.kind !== 'invalid'; at++) {
      const moved = eye && at >= 12 && at < 15;
      const wanted = moved ? matrix[at] - eye[at - 12] : Math.fround(matrix[at]);
      const tolerance = moved ? 2e-5 + Math.abs(wanted) * 2 ** -21 : 0;
      if (Math.abs(floats[first + at] - wanted) <= tolerance) continue;
      throw new Error(`id ${id} has ${floats[first + at]} in element ${at}, not ${wanted}`);
    }
  }

  /** Checks the contents of each draw, and returns the LOD of each id and the draws that are full. */
  async function checkDraws({ view, camera }: Shot) {
    const { output, cameraRelative, maxVisible = Infinity } = records.get(view)!.options;
    const lodOf = new Map<number, number>();
    const fullLods = Array.from(scene.meshes, () => 0);
    for (const { draw, args, ids, instances } of await readDraws(device, {
      draws: [...view.draws, ...view.lateDraws],
    } as View)) {
      const lod = scene.meshes[draw.mesh].lods[draw.lod];
      const wanted = draw.indexed
        ? [lod.indexCount, ids.length, lod.firstIndex ?? 0, (lod.baseVertex ?? 0) >>> 0, 0]
        : [lod.vertexCount, ids.length, lod.firstVertex ?? 0, 0];
      if (args.join() !== wanted.join()) expect([...args]).toEqual(wanted);
      if (ids.length > Math.min(maxVisible, draw.ids.size / 4)) throw new Error('a draw overran');
      if (ids.length === maxVisible) fullLods[draw.mesh] |= 1 << draw.lod;
      const words = new Uint32Array(instances.buffer, instances.byteOffset, instances.length);
      ids.forEach((id, index) => {
        if (lodOf.has(id)) throw new Error(`id ${id} is drawn twice`);
        const mesh = scene.instances.get(id)?.mesh;
        if (mesh !== draw.mesh) throw new Error(`id ${id} of mesh ${mesh} is in ${draw.mesh}`);
        lodOf.set(id, draw.lod);
        if (output === 'matrices') {
          checkMatrix(id, instances, 16 * index, cameraRelative ? camera.eye : undefined);
        } else if (words[index] !== id) throw new Error(`instances has ${words[index]} for ${id}`);
      });
    }
    return { lodOf, fullLods };
  }

  async function check(shot: Shot) {
    const record = records.get(shot.view)!;
    const lodRecord = records.get(record.options.lodFrom ?? shot.view)!;
    const question = {
      ...record.options,
      ...shot,
      lodCamera: lodRecord.camera!,
      hysteresis: lodRecord.options.hysteresis ?? 0,
      history: lodRecord.history,
      precise: source === 'f64',
    };
    const allowed = allowedOutcomes(scene, question);
    const [{ lodOf, fullLods }, visible, stats] = await Promise.all([
      checkDraws(shot),
      shot.view.readVisible(),
      shot.view.readStats(),
    ]);

    const counts = { ...stats.rejected, overflow: stats.overflow };
    const bits = Object.entries({ ...REASONS, overflow: ANY_LOD });
    const [least, most] = [bits.map(() => 0), bits.map(() => 0)];
    const byLod = stats.visibleByLod.map(() => 0);
    const invalid = { all: 0, kept: 0 };
    for (const [id, outcomes] of allowed) {
      const instance = scene.instances.get(id)!;
      const lod = lodOf.get(id);
      const fitting =
        outcomes & (lod === undefined ? ~ANY_LOD | fullLods[instance.mesh] : 1 << lod);
      if (fitting === 0) {
        const facts = JSON.stringify({ ...instance.box, mesh: instance.mesh, shot: shot.camera });
        const summary = `frame ${record.frame}: id ${id} has LOD ${lod}`;
        throw new Error(`${summary}, but its outcomes are ${outcomes.toString(2)}: ${facts}`);
      }
      if (lod !== undefined) byLod[lod]++;
      for (let i = 0; lod === undefined && i < bits.length; i++) {
        if (fitting & bits[i][1]) most[i]++;
        if (!(fitting & ~bits[i][1])) least[i]++;
      }
      if (instance.box.kind === 'invalid') {
        invalid.all++;
        if (outcomes === 1) invalid.kept++;
      }
      if (outcomes & (outcomes - 1)) tally.undecided++;
      else tally.outcomes |= outcomes;
    }
    tally.judged += allowed.size;
    tally.drawn += lodOf.size;

    const drawn = Uint32Array.from(lodOf.keys()).sort();
    expect(visible.length).toBe(drawn.length);
    expect(visible.findIndex((id, index) => id !== drawn[index])).toBe(-1);
    const { frame } = record;
    const tested = allowed.size;
    expect(stats).toMatchObject({ frame, tested, visible: drawn.length, visibleByLod: byLod });
    expect([culler.count, shot.view.frame]).toEqual([tested, frame]);
    expect(Object.values(counts).reduce((sum, count) => sum + count, stats.visible)).toBe(tested);
    bits.forEach(([name], i) => {
      expect(counts[name as keyof typeof counts], name).toBeGreaterThanOrEqual(least[i]);
      expect(counts[name as keyof typeof counts], name).toBeLessThanOrEqual(most[i]);
    });
    expect(stats.invalid, 'invalid').toBeGreaterThanOrEqual(invalid.kept);
    expect(stats.invalid, 'invalid').toBeLessThanOrEqual(invalid.all);
    return { visible: [...visible], lodOf, stats };
  }

  return {
    device,
    culler,
    scene,
    tally,
    set(instances: Omit<InstanceUpdate, 'ids'> & { matrices: ArrayLike<number> }) {
      const count = instances.matrices.length / 16;
      scene.instances.clear();
      for (const { history } of records.values()) history.clear();
      const matrices = stage({ ...instances, ids: sequence(count) });
      const { offset, stride } = DIRECT;
      const borrowed = direct && { buffer: direct.buffer, offset, stride, count };
      culler.setInstances({ ...instances, matrices: borrowed || matrices! });
    },
    update: (update: InstanceUpdate) =>
      culler.updateInstances({ ...update, matrices: stage(update) }),
    /** Changes matrices alone, which a culler need not be told when they are the caller's. */
    move(ids: number[], moved: ArrayLike<number>) {
      const matrices = stage({ ids, matrices: moved });
      if (matrices) culler.updateInstances({ ids, matrices });
    },
    remove(ids: number[]) {
      for (const id of ids) {
        scene.instances.delete(id);
        for (const { history } of records.values()) history.set(id, (history.get(id) ?? 0) | 512);
      }
      culler.removeInstances(ids);
    },
    createView(viewOptions: ViewOptions = {}) {
      const view = culler.createView(viewOptions);
      records.set(view, { options: viewOptions, history: new Map(), frame: 0 });
      return view;
    },
    /** Culls the views in one call, and throws at the first wrong answer. */
    async cull(...shots: Shot[]) {
      submitCull(
        device,
        culler,
        ...shots.map(({ camera, wall: _wall, ...rest }) => ({ ...rest, ...lensOf(camera) })),
      );
      for (const { view, camera, wall } of shots) {
        if (wall === undefined) continue;
        const { width, height } = camera.viewport;
        const samples = [new Float32Array(width * height).fill(storedDepth(camera, wall))];
        const encoder = device.createCommandEncoder();
        culler.cullLate(encoder, [
          { view, depthTexture: depthTextureOf(device, { width, height, samples }) },
        ]);
        device.queue.submit([encoder.finish()]);
      }
      for (const { view, camera } of shots) {
        records.get(view)!.camera = camera;
        records.get(view)!.frame++;
      }
      return Promise.all(shots.map(check));
    },
    async checkMatrixBuffer() {
      const floats = new Float32Array(await readBuffer(device, culler.matrixBuffer));
      for (const id of scene.instances.keys())
        checkMatrix(id, floats, direct ? heldAt(id) : 16 * id);
    },
    /** Instances were both drawn and left out, and the oracle left few of them open. */
    expectDecisive(share = 0.005) {
      expect(tally.drawn).toBeGreaterThan(tally.judged / 100);
      expect(tally.outcomes & REASONS.frustum).not.toBe(0);
      expect(tally.undecided).toBeLessThan(tally.judged * share);
    },
  };
}

export type CheckedCuller = Awaited<ReturnType<typeof checkedCuller>>;
