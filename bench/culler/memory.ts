// GPU memory is counted from the buffers that the culler creates and has not destroyed.

import { collectGarbage } from '../garbage.js';
import { formatCount, markdownTable, verdict } from '../harness.js';
import type { Bench, Case } from '../harness.js';
import { VISIBLE_SHARES } from '../scene.js';
import { cullerContender, loadCuller } from './loaded-culler.js';
import type { LoadedCuller } from './loaded-culler.js';

const BYTES_AN_INSTANCE = 48;
const CPU_BYTES = 8;
const BYTES_A_VIEW_AND_LOD = 5;
const LOD_DISTANCES = [[], [100, 200, 400]];

export const memory: Case = {
  title: 'Memory beyond matrices',
  async run(bench) {
    const rows = [];
    for (const distances of LOD_DISTANCES) {
      const lods = distances.length + 1;
      const { shared, view, cpu } = await measureBytes(bench, distances);
      const row = (name: string, bytes: number, limit: number): string[] => {
        const each = bytes / bench.scene.count;
        return [name, String(lods), each.toFixed(2), verdict(`${limit} B`, each <= limit)];
      };
      rows.push(
        row('The culler', shared, BYTES_AN_INSTANCE),
        row('Each view and LOD, with ids', view / lods, BYTES_A_VIEW_AND_LOD),
        row('The culler, on the CPU', cpu, CPU_BYTES),
      );
    }
    const table = markdownTable(['Part', 'LODs', 'Bytes an instance', 'Target'], rows);
    bench.print(`${formatCount(bench.scene.count)} instances`, table);
  },
};

/** A view costs what a second one adds. All the rest is shared. */
async function measureBytes(
  { device, scene }: Bench,
  distances: readonly number[],
): Promise<{ shared: number; view: number; cpu: number }> {
  const meter = meterBuffers(device);
  const bytesAfterCull = async (loaded: LoadedCuller): Promise<number> => {
    const frame = cullerContender(loaded, VISIBLE_SHARES[0]);
    await frame.check(await frame.run(0), 0);
    return meter.liveBytes() - loaded.culler.matrixBuffer.size;
  };
  const cpuBefore = await arrayBytes();
  const loaded = await loadCuller(device, scene, { distances });
  const withOne = await bytesAfterCull(loaded);
  const withTwo = await bytesAfterCull({ ...loaded, view: loaded.culler.createView() });
  const cpu = (await arrayBytes()) - cpuBefore;
  loaded.culler.destroy();
  meter.stop();
  return { shared: 2 * withOne - withTwo, view: withTwo - withOne, cpu };
}

/** The typed arrays that are still in use. */
export async function arrayBytes(): Promise<number> {
  await collectGarbage();
  return process.memoryUsage().arrayBuffers;
}

export function meterBuffers(device: GPUDevice): { liveBytes(): number; stop(): void } {
  const live = new Set<GPUBuffer>();
  const create = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    buffer.destroy = () => {
      live.delete(buffer);
      return destroy();
    };
    live.add(buffer);
    return buffer;
  };
  return {
    liveBytes: () => [...live].reduce((sum, { size }) => sum + size, 0),
    stop: () => Reflect.deleteProperty(device, 'createBuffer'),
  };
}
