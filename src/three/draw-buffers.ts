import type { BufferAttribute, BufferGeometry, Material, Scene } from 'three/webgpu';
import type { Shared } from '../culler/shared.js';
import type { Draw } from '../culler/types.js';
import type { Allocation } from '../gpu/allocation.js';
import { STORAGE_USAGE, Usage } from '../gpu/buffers.js';
import type { Recording } from '../gpu/recording.js';
import { ARGS_BYTES } from '../scene/layout.js';
import { recordGatherRecords } from '../kernels/gather-records.js';
import type { InstanceData } from './instance-data.js';
import type { Level } from './level.js';

type Group = BufferGeometry['groups'][number];

/** What three.js would draw of a group, as draw arguments with no instances yet. */
function groupArgs(
  { index, attributes, drawRange }: BufferGeometry,
  group: Group | undefined,
  material: Material | undefined,
): number[] {
  const total = index?.count ?? attributes.position?.count ?? 0;
  const first = Math.max(drawRange.start, group?.start ?? 0, 0);
  const end = Math.min(
    drawRange.start + drawRange.count,
    group ? group.start + group.count : Infinity,
    total,
  );
  // A wireframe has two indices for each of the triangles'.
  const factor = material && 'wireframe' in material && material.wireframe ? 2 : 1;
  return [Math.max(end - first, 0) * factor, 0, first * factor, 0, 0];
}

/** One of the culler's draws in the form that three.js can draw: whole buffers, and arguments by group. */
export class DrawBuffers {
  readonly #draw: Draw;
  readonly #allocation: Allocation;
  /** The buffer to put behind each of the level's attributes. */
  bindings = new Map<BufferAttribute, GPUBuffer>();

  constructor(shared: Shared, draw: Draw) {
    this.#draw = draw;
    this.#allocation = shared.allocate();
  }

  /** Records what follows a cull. */
  fill(recording: Recording, level: Level, scene: Scene, data: InstanceData): void {
    const draw = this.#draw;
    const previous = this.bindings;
    this.bindings = new Map([[level.matrices, draw.instances.buffer]]);
    const buffer = (attribute: BufferAttribute, size: number, usage: number): GPUBuffer => {
      const kept = previous.get(attribute);
      const made =
        kept && kept.size >= size
          ? kept
          : this.#allocation.create('three.js draw', size, STORAGE_USAGE | usage);
      this.bindings.set(attribute, made);
      return made;
    };

    const { geometry, material } = level;
    const parts = Array.isArray(material)
      ? geometry.groups.map((group) => ({ group, own: material[group.materialIndex ?? 0] }))
      : [{ group: undefined, own: material }];
    const words = parts.flatMap(({ group, own }) =>
      groupArgs(geometry, group, (own?.allowOverride && scene.overrideMaterial) || own),
    );
    const args = buffer(level.args, words.length * 4, Usage.INDIRECT);
    if (words.length > 0) recording.copy(recording.upload(Uint32Array.from(words)), args, 0);
    parts.forEach((_, part) =>
      recording.copy(
        { buffer: draw.args.buffer, offset: draw.args.offset + 4, size: 4 },
        args,
        part * ARGS_BYTES + 4,
      ),
    );

    if (draw.ids.offset === 0) this.bindings.set(level.ids, draw.ids.buffer);
    else recording.copy(draw.ids, buffer(level.ids, draw.ids.size, Usage.VERTEX), 0);
    for (const [source, standIn] of level.standIns) {
      const gathered = buffer(standIn, draw.ids.size * source.itemSize, Usage.VERTEX);
      recordGatherRecords(recording, draw, data.bufferOf(source), source.itemSize, gathered);
    }

    for (const [attribute, old] of previous) {
      if (this.bindings.get(attribute) !== old) this.#allocation.disown(old).destroy();
    }
  }

  destroy(): void {
    this.#allocation.release();
  }
}
