// The GPU memory that `cullScene` adds. It is taken on the real adapter, as occlusion reads results back.

import type * as THREE from 'three/webgpu';
import { MESHES_A_HOUSE, meshesOf, town } from '../../test/support/town.js';
import { type Case, formatCount, markdownTable, verdict } from '../harness.js';
import { drawFrame, IMAGE_SIZE, openSide, type Side } from '../three/side.js';
import { formatMegabytes, meterLibrary } from './gpu-meter.js';
import { checkMerged, culledWay } from './ways.js';
import { FEW_HOUSES, HOUSES, townWorld } from './worlds.js';

const MOST_TIMES_GEOMETRY = 2.5;
const FRAMES = 3;
/** An outgrown buffer waits for 128 later culls before it is freed. */
const SETTLING_FRAMES = 130;
const LOADS = 10;
const MODEL_HOUSES = 16;

function geometryBytes(root: THREE.Object3D): number {
  const attributes = meshesOf(root).flatMap(({ geometry }) => [
    geometry.index!,
    ...Object.values(geometry.attributes),
  ]);
  return [...new Set(attributes)].reduce((sum, { array }) => sum + array.byteLength, 0);
}

async function drawMerged(side: Side, frames = FRAMES): Promise<void> {
  for (let frame = 0; frame < frames; frame++) await drawFrame(side, frame);
  checkMerged(side.culling!, side.scene);
}

async function rowOf(device: GPUDevice, occlusion: boolean): Promise<string[]> {
  const meter = meterLibrary(device);
  const way = culledWay(() => townWorld(HOUSES, { hasShadow: true }));
  const side = await openSide(device, { ...way, cull: { occlusion } });
  await drawMerged(side);
  const { rejected } = await side.culling!.readStats();
  if (occlusion && rejected.occlusion === 0) throw new Error('nothing was occluded');
  const added = meter.liveBytes();
  await drawMerged(side, SETTLING_FRAMES);
  const settled = meter.liveBytes();
  const own = geometryBytes(side.scene);
  await side.dispose();
  meter.stop();
  return [
    occlusion ? 'The same, with occlusion' : 'A view and a shadow',
    formatMegabytes(own),
    ...[settled, added].map((bytes) => `${formatMegabytes(bytes)} (${(bytes / own).toFixed(2)}x)`),
    verdict(`within ${MOST_TIMES_GEOMETRY}x`, added <= MOST_TIMES_GEOMETRY * own),
  ];
}

const addedCase: Case = {
  title: 'Node, GPU memory against the geometry',
  async run(bench) {
    const rows = [await rowOf(bench.device, false), await rowOf(bench.device, true)];
    bench.print(
      `${formatCount(HOUSES * MESHES_A_HOUSE)} meshes, ${IMAGE_SIZE}x${IMAGE_SIZE}`,
      markdownTable(
        ['Passes', 'Geometry MB', 'Added MB, settled', 'Just after merging', 'Target'],
        rows,
      ),
    );
  },
};

function drop(model: THREE.Object3D): void {
  model.removeFromParent();
  for (const { geometry, material } of meshesOf(model)) {
    geometry.dispose();
    (material as THREE.Material).dispose();
  }
}

function flatRow(name: string, bytes: readonly number[]): string[] {
  const isFlat = Math.max(...bytes.slice(LOADS / 2)) <= Math.max(...bytes.slice(0, LOADS / 2));
  return [name, bytes.map(formatMegabytes).join(', '), verdict('flat', isFlat)];
}

const reloadCase: Case = {
  title: 'Node, GPU memory as a model is loaded and dropped',
  async run(bench) {
    const meter = meterLibrary(bench.device);
    // Some meshes stay, as an empty scene frees everything and so could hide a leak.
    const way = culledWay(() => townWorld(FEW_HOUSES, { hasShadow: true }));
    const side = await openSide(bench.device, way);
    async function settledBytes(): Promise<number> {
      await side.culling!.ready();
      await drawMerged(side);
      return meter.liveBytes();
    }
    const loaded: number[] = [];
    const dropped: number[] = [];
    for (let load = 0; load < LOADS; load++) {
      const model = town(MODEL_HOUSES);
      side.scene.add(model);
      loaded.push(await settledBytes());
      drop(model);
      dropped.push(await settledBytes());
    }
    await side.dispose();
    meter.stop();
    const rows = [flatRow('Loaded', loaded), flatRow('Dropped', dropped)];
    const [passing, staying] = [MODEL_HOUSES, FEW_HOUSES].map((houses) => houses * MESHES_A_HOUSE);
    bench.print(
      `${formatCount(passing)} meshes beside ${formatCount(staying)} that stay, ${LOADS} times`,
      markdownTable(['Model', 'Added MB, each time', 'Target'], rows),
    );
  },
};

export const memoryCases: readonly Case[] = [addedCase, reloadCase];
