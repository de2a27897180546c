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
export type ViewRequest = ViewFilters & { view: View; camera: TestCamera; wall?: number };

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

  function checkOrder(ids: Uint32Array, { eye, axes }: TestCamera, sign: number) {
    let least = -Infinity;
    for (const id of ids) {
      const { box } = scene.instances.get(id)!;
      if (box.kind === 'invalid') continue;
      const offsets = eye.map((at, axis) => (box.min[axis] + box.max[axis]) / 2 - at);
      const depth = -sign * offsets.reduce((sum, at, axis) => sum + at * axes[6 + axis], 0);
      if (depth < least - 2e-4) throw new Error(`id ${id} at ${depth} follows one at ${least}`);
      least = Math.max(least, depth);
    }
  }

  /** Checks the contents of each draw, and returns the LOD of each id and the draws that are full. */
  async function checkDraws({ view, camera }: ViewRequest) {
    const { options } = records.get(view)!;
    const { output, cameraRelative, maxVisible = Infinity, packed, sort, gather = [] } = options;
    const lodOf = new Map<number, number>();
    const fullLods = Array.from(scene.meshes, () => 0);
    const [read, ...sources] = await Promise.all([
      readDraws(device, { draws: [...view.draws, ...view.lateDraws] } as View),
      ...gather.map(async ({ buffer }) => new Uint32Array(await readBuffer(device, buffer))),
    ]);
    for (const list of packed ? [view.draws, view.lateDraws] : []) {
      const filled = read.filter(
        ({ draw, ids }) => list.includes(draw) && !draw.part && ids.length,
      );
      let end = 0;
      for (const { first, ids } of filled.sort((a, b) => a.first - b.first)) {
        if (first !== end)
          throw new Error(`a draw starts at ${first}, and the last ends at ${end}`);
        end += ids.length;
      }
      if (end > maxVisible) throw new Error('the list overran');
      if (end === maxVisible) fullLods.fill(ANY_LOD);
    }
    for (const [place, { draw, args, first, ids, instances, gathered }] of read.entries()) {
      const level = scene.meshes[draw.mesh].lods[draw.lod];
      const lod = level.parts?.[draw.part] ?? level;
      const start = packed ? first : 0;
      const wanted = draw.indexed
        ? [lod.indexCount, ids.length, lod.firstIndex ?? 0, (lod.baseVertex ?? 0) >>> 0, start]
        : [lod.vertexCount, ids.length, lod.firstVertex ?? 0, start];
      if (args.join() !== wanted.join()) expect([...args]).toEqual(wanted);
      if (ids.length > Math.min(maxVisible, draw.ids.size / 4)) throw new Error('a draw overran');
      if (ids.length === maxVisible) fullLods[draw.mesh] |= 1 << draw.lod;
      if (draw.part > 0) {
        const { draw: own, ids: listed } = read[place - draw.part];
        expect([draw.ids, draw.instances, ...draw.gathered].map(({ offset }) => offset)).toEqual(
          [own.ids, own.instances, ...own.gathered].map(({ offset }) => offset),
        );
        expect(ids.join()).toBe(listed.join());
        continue;
      }
      if (sort === 'id') expect(ids.join()).toBe(ids.toSorted().join());
      else if (sort) checkOrder(ids, camera, sort === 'front-to-back' ? 1 : -1);
      gather.forEach(({ stride, offset = 0 }, i) => {
        const each = stride / 4;
        const sourceOf = (at: number) =>
          offset / 4 + ids[Math.floor(at / each)] * each + (at % each);
        expect(gathered[i].length).toBe(ids.length * each);
        expect(gathered[i].findIndex((word, at) => word !== sources[i][sourceOf(at)])).toBe(-1);
      });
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

  async function check(request: ViewRequest) {
    const record = records.get(request.view)!;
    const lodRecord = records.get(record.options.lodFrom ?? request.view)!;
    const question = {
      ...record.options,
      ...request,
      lodCamera: lodRecord.camera!,
      hysteresis: lodRecord.options.hysteresis ?? 0,
      history: lodRecord.history,
      precise: source === 'f64',
    };
    const allowed = allowedOutcomes(scene, question);
    const [{ lodOf, fullLods }, visible, stats] = await Promise.all([
      checkDraws(request),
      request.view.readVisible(),
      request.view.readStats(),
    ]);

    const counts = { ...stats.rejected, overflow: stats.overflow };
    const bits = Object.entries({ ...REASONS, overflow: ANY_LOD });
    const least = bits.map(() => 0);
    const most = bits.map(() => 0);
    const byLod = stats.visibleByLod.map(() => 0);
    const invalid = { all: 0, kept: 0 };
    for (const [id, outcomes] of allowed) {
      const instance = scene.instances.get(id)!;
      const lod = lodOf.get(id);
      const fitting =
        outcomes & (lod === undefined ? ~ANY_LOD | fullLods[instance.mesh] : 1 << lod);
      if (fitting === 0) {
        const facts = JSON.stringify({
          ...instance.box,
          mesh: instance.mesh,
          request: request.camera,
        });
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
    expect([culler.count, request.view.frame]).toEqual([tested, frame]);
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
    async cull(...requests: ViewRequest[]) {
      submitCull(
        device,
        culler,
        ...requests.map(({ camera, wall: _wall, ...rest }) => ({ ...rest, ...lensOf(camera) })),
      );
      for (const { view, camera, wall } of requests) {
        if (wall === undefined) continue;
        const { width, height } = camera.viewport;
        const samples = [new Float32Array(width * height).fill(storedDepth(camera, wall))];
        const encoder = device.createCommandEncoder();
        culler.cullLate(encoder, [
          { view, depthTexture: depthTextureOf(device, { width, height, samples }) },
        ]);
        device.queue.submit([encoder.finish()]);
      }
      for (const { view, camera } of requests) {
        records.get(view)!.camera = camera;
        records.get(view)!.frame++;
      }
      return Promise.all(requests.map(check));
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
