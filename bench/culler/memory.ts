// GPU memory, counted from the buffers that the culler creates and has not destroyed.

import { formatCount, markdownTable, verdict } from '../harness.js';
import type { Bench, Case } from '../harness.js';
import { VISIBLE_SHARES } from '../scene.js';
import { cullerContender, loadCuller } from './loaded-culler.js';
import type { LoadedCuller } from './loaded-culler.js';

const BYTES_AN_INSTANCE = 48;
const BYTES_A_VIEW_AND_LOD = 5;
const LOD_SETS = [
  [{ indexCount: 36 }],
  [100, 200, 400, 100_000].map((maxDistance) => ({ indexCount: 36, maxDistance })),
];

export const gpuMemory: Case = {
  title: 'GPU memory beyond matrices',
  async run(bench) {
    const rows = [];
    for (const lods of LOD_SETS) {
      const { shared, view } = await measureBytes(bench, lods);
      const row = (name: string, bytes: number, limit: number): string[] => {
        const each = bytes / bench.scene.count;
        return [name, String(lods.length), each.toFixed(2), verdict(`${limit} B`, each <= limit)];
      };
      rows.push(
        row('The culler', shared, BYTES_AN_INSTANCE),
        row('Each view and LOD, with ids', view / lods.length, BYTES_A_VIEW_AND_LOD),
      );
    }
    const table = markdownTable(['Part', 'LODs', 'Bytes an instance', 'Target'], rows);
    bench.print(`${formatCount(bench.scene.count)} instances`, table);
  },
};

/** A view costs what a second one adds. All the rest is shared. */
async function measureBytes(
  { device, scene }: Bench,
  lods: (typeof LOD_SETS)[number],
): Promise<{ shared: number; view: number }> {
  const meter = meterBuffers(device);
  const bytesAfterCull = async (loaded: LoadedCuller): Promise<number> => {
    const frame = cullerContender(loaded, VISIBLE_SHARES[0]);
    await frame.check(await frame.run(0), 0);
    return meter.liveBytes();
  };
  const loaded = await loadCuller(device, scene, { lods });
  const withOne = await bytesAfterCull(loaded);
  const withTwo = await bytesAfterCull({ ...loaded, view: loaded.culler.createView() });
  loaded.culler.destroy();
  meter.stop();
  return { shared: 2 * withOne - withTwo, view: withTwo - withOne };
}

function meterBuffers(device: GPUDevice): { liveBytes(): number; stop(): void } {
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
