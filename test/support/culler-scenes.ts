import type { BufferRange, Culler, CullRequest, Lod, Mesh, View } from 'webgpu-cull';
import { readBuffer } from './buffers.js';
import { camera, lensOf } from './cameras.js';

export const sequence = (count: number, first = 0) =>
  Array.from({ length: count }, (_, index) => first + index);

/** A mesh in bounds given as min then max: by default a cube of half size 1. */
export function mesh(lods: Lod[] = [{ indexCount: 36 }], box = [-1, -1, -1, 1, 1, 1]): Mesh {
  const corner = ([x, y, z]: number[]) => ({ x, y, z });
  return { bounds: { min: corner(box), max: corner(box.slice(3)) }, lods };
}

/** Each kind of LOD and draw, with thresholds that matter in a scene from `randomMatrices`. */
export const MIXED_MESHES = [
  mesh([
    { indexCount: 960, maxDistance: 40 },
    { indexCount: 240, firstIndex: 960, baseVertex: -7, maxDistance: 90 },
    { vertexCount: 6, firstVertex: 12 },
  ]),
  mesh(
    [40, 20, 12].map((minPixels) => ({ vertexCount: 3 * minPixels, minPixels })),
    [0.5, -2, 0, 3, 1, 0.5],
  ),
  mesh([{ indexCount: 3, baseVertex: 5, maxDistance: 110 }], [-4, 0, -1, 2, 0, 1]),
  mesh([{ vertexCount: 9 }], [5, 5, 5, 6, 6, 6]),
];

/** A request for the standard camera. */
export const facing = (view: View, from = camera()): CullRequest => ({ view, ...lensOf(from) });

export function submitCull(device: GPUDevice, culler: Culler, ...requests: CullRequest[]): void {
  const encoder = device.createCommandEncoder();
  culler.cull(encoder, requests);
  device.queue.submit([encoder.finish()]);
}

/** What a renderer would find in the buffers of each of a view's draws. */
export async function readDraws(device: GPUDevice, view: View) {
  const ranges = view.draws.flatMap((draw) => [
    draw.args,
    draw.ids,
    draw.instances,
    ...draw.gathered,
  ]);
  const buffers = [...new Set(ranges.map(({ buffer }) => buffer))];
  const read = await Promise.all(buffers.map((buffer) => readBuffer(device, buffer)));
  const bytesOf = ({ buffer }: { buffer: GPUBuffer }) => read[buffers.indexOf(buffer)];
  return view.draws.map((draw) => {
    const args = new Uint32Array(bytesOf(draw.args), draw.args.offset, draw.indexed ? 5 : 4);
    const first = args.at(-1)!;
    const wordsIn = (range: BufferRange, each = range.size / draw.ids.size) => {
      if ((first + args[1]) * each * 4 > range.size) throw new Error('a draw overran');
      return new Uint32Array(bytesOf(range), range.offset + first * each * 4, args[1] * each);
    };
    const { buffer, byteOffset, length } = wordsIn(draw.instances);
    const instances = new Float32Array(buffer, byteOffset, length);
    const gathered = draw.gathered.map((range) => wordsIn(range));
    return { draw, args, first, ids: wordsIn(draw.ids), instances, gathered };
  });
}

/** The ids of each draw, ascending. */
export async function idsByDraw(device: GPUDevice, view: View): Promise<number[][]> {
  return (await readDraws(device, view)).map(({ ids }) => [...ids.slice().sort()]);
}
