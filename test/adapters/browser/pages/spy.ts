// What really reaches WebGPU, whatever the adapter's stats say.

let direct = 0;
let indirect: [GPUBuffer, number][] = [];
const alive = new Set<GPUBuffer | GPUTexture>();

function watch(prototype, name: string, onCall: (this: never, args, result) => void) {
  const stock = prototype[name];
  prototype[name] = function (...args) {
    const result = stock.apply(this, args);
    onCall.call(this, args, result);
    return result;
  };
}

for (const { prototype } of [GPURenderPassEncoder, GPURenderBundleEncoder]) {
  watch(prototype, 'drawIndexed', ([, count]) => (direct += count > 1 ? count : 0));
  watch(prototype, 'drawIndexedIndirect', ([buffer, offset]) => indirect.push([buffer, offset]));
}
for (const name of ['createBuffer', 'createTexture'])
  watch(
    GPUDevice.prototype,
    name,
    (_, made) => made.label.startsWith('webgpu-cull') && alive.add(made),
  );
for (const { prototype } of [GPUBuffer, GPUTexture])
  watch(prototype, 'destroy', function () {
    alive.delete(this);
  });

export const aliveLabels = () => Array.from(alive, ({ label }) => label);

export const indirectDrawCount = () =>
  indirect.filter(([{ label }]) => label.startsWith('webgpu-cull')).length;

/** The instances that indexed draws have had since the last call. */
export async function takeDrawn(device: GPUDevice): Promise<number> {
  const known = direct;
  const draws = indirect.filter(([buffer]) => alive.has(buffer));
  [direct, indirect] = [0, []];
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const counts = device.createBuffer({ size: 4 * draws.length + 4, usage });
  const encoder = device.createCommandEncoder();
  draws.forEach(([buffer, offset], at) =>
    encoder.copyBufferToBuffer(buffer, offset + 4, counts, 4 * at, 4),
  );
  device.queue.submit([encoder.finish()]);
  await counts.mapAsync(GPUMapMode.READ);
  return new Uint32Array(counts.getMappedRange()).reduce((sum, count) => sum + count, known);
}
