import type { Draw, Mesh } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import type { Scene } from '../scene/scene.js';

const PLAIN_DRAW = { part: 0, batch: 0, indexed: true, gathered: [] };

interface List {
  readonly draw: Draw;
  readonly ids: Uint32Array<ArrayBuffer>;
  readonly maxDistanceSq: number;
  length: number;
}

/** Draw lists filled on the CPU, in the culler's form, so that one renderer serves every method. */
export class CpuLists {
  readonly draws: readonly Draw[];
  /** By mesh, then LOD. */
  private readonly lists: List[][];

  constructor(
    private readonly device: GPUDevice,
    private readonly scene: Scene,
    meshes: readonly Mesh[],
  ) {
    const { VERTEX, STORAGE, INDIRECT, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const usage = VERTEX | STORAGE | INDIRECT | COPY_SRC | COPY_DST;
    const range = (size: number): Draw['ids'] => ({
      buffer: device.createBuffer({ size, usage }),
      offset: 0,
      size,
    });
    const rooms = meshes.map(() => 1);
    for (const mesh of scene.meshIds) rooms[mesh]++;
    this.lists = meshes.map(({ lods }, mesh) =>
      lods.map(({ indexCount = 0, firstIndex = 0, maxDistance = Infinity }, lod) => {
        const ids = range(rooms[mesh] * 4);
        const args = range(20);
        device.queue.writeBuffer(args.buffer, 0, Uint32Array.of(indexCount, 0, firstIndex, 0, 0));
        const draw = { ...PLAIN_DRAW, mesh, lod, args, instances: ids, ids };
        return {
          draw,
          ids: new Uint32Array(rooms[mesh]),
          maxDistanceSq: maxDistance ** 2,
          length: 0,
        };
      }),
    );
    this.draws = this.lists.flat().map(({ draw }) => draw);
  }

  /** Lists the instances that `keep` passes, each at its LOD. Returns how many each LOD has. */
  fill({ eye }: Camera, keep: (id: number) => boolean): number[] {
    const { boxes, meshIds, count } = this.scene;
    const all = this.lists.flat();
    for (const list of all) list.length = 0;
    for (let id = 0; id < count; id++) {
      if (!keep(id)) continue;
      const at = id * 6;
      const x = Math.max(0, Math.abs(boxes[at] - eye.x) - boxes[at + 3]);
      const y = Math.max(0, Math.abs(boxes[at + 1] - eye.y) - boxes[at + 4]);
      const z = Math.max(0, Math.abs(boxes[at + 2] - eye.z) - boxes[at + 5]);
      const lods = this.lists[meshIds[id]];
      let lod = 0;
      while (x * x + y * y + z * z > lods[lod].maxDistanceSq) lod++;
      lods[lod].ids[lods[lod].length++] = id;
    }

    const byLod: number[] = [];
    for (const { draw, ids, length } of all) {
      if (length > 0) this.device.queue.writeBuffer(draw.ids.buffer, 0, ids, 0, length);
      this.device.queue.writeBuffer(draw.args.buffer, 4, Uint32Array.of(length));
      byLod[draw.lod] = (byLod[draw.lod] ?? 0) + length;
    }
    return byLod;
  }

  /** The usual CPU loop: every box against six planes. */
  cull(camera: Camera): number[] {
    const { boxes } = this.scene;
    const planes = Float64Array.from(
      camera.frustum.planes.flatMap(({ normal, offset }) => [normal.x, normal.y, normal.z, offset]),
    );
    return this.fill(camera, (id) => {
      const at = id * 6;
      for (let p = 0; p < planes.length; p += 4) {
        const x = planes[p];
        const y = planes[p + 1];
        const z = planes[p + 2];
        const reach =
          Math.abs(x) * boxes[at + 3] + Math.abs(y) * boxes[at + 4] + Math.abs(z) * boxes[at + 5];
        if (x * boxes[at] + y * boxes[at + 1] + z * boxes[at + 2] + reach < planes[p + 3])
          return false;
      }
      return true;
    });
  }

  listedIds(): Uint32Array[] {
    return this.lists.flat().map(({ ids, length }) => ids.subarray(0, length));
  }

  destroy(): void {
    for (const { args, ids } of this.draws) {
      args.buffer.destroy();
      ids.buffer.destroy();
    }
  }
}
