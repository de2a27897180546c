import type { Draw } from 'webgpu-cull';
import { readBuffer } from './buffers.js';

/** By mesh, the indices that a renderer would draw for the merged ones among these draws. */
export async function readMerged(device: GPUDevice, draws: readonly Draw[]) {
  const merged = draws.filter(({ indices }) => indices);
  const buffers = [
    ...new Set(merged.flatMap(({ args, indices }) => [args.buffer, indices!.buffer])),
  ];
  const read = await Promise.all(buffers.map((buffer) => readBuffer(device, buffer)));
  const byMesh: Record<number, number[]> = {};
  for (const { mesh, args, indices } of merged) {
    const words = new Uint32Array(read[buffers.indexOf(args.buffer)], args.offset, 5);
    const [count, instances, first, baseVertex, firstInstance] = words;
    if (count > 0 && (instances !== 1 || baseVertex !== 0 || firstInstance !== 0))
      throw new Error(`a merged draw has the arguments ${words.join()}`);
    if (4 * (first + count) > indices!.size) throw new Error('a draw overran');
    const bytes = read[buffers.indexOf(indices!.buffer)];
    const own = new Uint32Array(bytes, indices!.offset + 4 * first, count);
    byMesh[mesh] = (byMesh[mesh] ?? []).concat(Array.from(own));
  }
  return byMesh;
}
