import type { Allocation } from '../../gpu/allocation.js';
import { type BufferSlice, STORAGE_USAGE, Usage, whole } from '../../gpu/buffers.js';
import type { Recording } from '../../gpu/recording.js';
import { ARGS_BYTES, ARGS_WORDS, type SceneSizes } from '../scene/layout.js';
import type { CheckedMesh } from '../scene/mesh-arguments.js';
import { ChangedMeshes, type MeshIds, type MeshTable } from '../scene/mesh-table.js';
import type { BufferRange, Draw } from '../types.js';
import { DrawTable, type TableRow } from './draw-table.js';
import type { ListLayout } from './list-layout.js';
import { type OutputRanges, RANGE_STEP } from './output-ranges.js';
import { SeparateArgs } from './separate-args.js';
import type { ViewSettings } from './settings.js';
import { isWebKit } from './webkit.js';

const OUTPUT_USAGE = STORAGE_USAGE | Usage.VERTEX;
const NOTHING_GATHERED: readonly never[] = Object.freeze([]);

type MovableRange = { -readonly [Key in keyof BufferRange]: BufferRange[Key] };
type MovableDraw = Draw &
  Record<'args' | 'ids' | 'instances', MovableRange> & { gathered: readonly MovableRange[] };

function place(range: MovableRange, first: number, length: number, stride: number): void {
  range.offset = first * stride;
  range.size = length * stride;
}

/** The buffers that a view's draws read, and the `Draw` objects that point into them. */
export class DrawList {
  readonly layout: ListLayout;
  readonly resources: { bins: BufferSlice; ids: BufferSlice; PACKED: boolean; BIN_WORDS: number };
  /** For each of the layout's strides, a buffer for each run. */
  readonly outputs: readonly (readonly GPUBuffer[])[];
  readonly #device: GPUDevice;
  readonly #meshTable: MeshTable;
  readonly #ranges: OutputRanges;
  readonly #settings: ViewSettings;
  readonly #sizes: SceneSizes;
  readonly #table: DrawTable;
  /** Only on WebKit, since Dawn validates once for each buffer. */
  readonly #separateArgs?: SeparateArgs;
  /** As of the last `followMeshes`. */
  readonly #meshes: (CheckedMesh | undefined)[] = [];
  readonly #drawsByMesh: MovableDraw[][] = [];
  #draws?: readonly Draw[];
  readonly #unsent = new ChangedMeshes();

  /** It has no draws until `followMeshes`. */
  constructor(
    allocation: Allocation,
    sizes: SceneSizes,
    settings: ViewSettings,
    layout: ListLayout,
    meshTable: MeshTable,
    ranges: OutputRanges,
  ) {
    const { hasRanges, binCount, binWords, runCount, runLength } = layout;
    this.layout = layout;
    this.#device = allocation.device;
    this.#meshTable = meshTable;
    this.#ranges = ranges;
    this.#sizes = sizes;
    this.#settings = settings;
    this.#table = new DrawTable(allocation);
    if (isWebKit()) this.#separateArgs = new SeparateArgs(allocation);
    const binBytes = (binCount * binWords + (hasRanges ? sizes.meshCapacity : 0)) * 4;
    const idBytes = runCount * runLength * layout.entryBytes;
    this.resources = {
      bins: whole(allocation.create('draw arguments', binBytes, STORAGE_USAGE | Usage.INDIRECT)),
      ids: whole(allocation.create('visible ids', idBytes, OUTPUT_USAGE)),
      PACKED: settings.packed,
      BIN_WORDS: binWords,
    };
    this.outputs = layout.strides.map((stride, index) => {
      const isMatrices = index === 0 && settings.output === 'matrices';
      const label = isMatrices ? 'visible matrices' : 'gathered records';
      return Array.from({ length: runCount }, () =>
        allocation.create(label, runLength * stride, OUTPUT_USAGE),
      );
    });
  }

  get draws(): readonly Draw[] {
    return this.layOut();
  }

  /** Brings the array of draws, and the table of their arguments, up to date with the meshes. */
  layOut(): readonly Draw[] {
    if (this.#draws) return this.#draws;
    const rows: TableRow[] = [];
    const draws = this.layout.hasMeshlets ? this.#batchDraws(rows) : this.#meshDraws(rows);
    this.#table.lay(rows);
    this.#draws = Object.freeze(this.#separateArgs?.lay(draws) ?? draws);
    return this.#draws;
  }

  /** Makes the draws of some meshes anew. Their arguments follow with `sendArgs`. */
  followMeshes(meshes: MeshIds): void {
    const { list } = this.#meshTable;
    if (meshes === 'all') {
      this.#drawsByMesh.length = 0;
      this.#meshes.length = 0;
    }
    for (const id of meshes === 'all' ? list.keys() : meshes) {
      const mesh = list[id];
      const draws: MovableDraw[] = [];
      this.#meshes[id] = mesh;
      this.#drawsByMesh[id] = draws;
      if (!mesh || this.layout.hasMeshlets) continue;
      mesh.lods.levels.forEach(({ parts }, lod) =>
        parts.forEach(({ indexed }, part) =>
          draws.push(this.#newDraw(id, lod, part, mesh.batch, indexed)),
        ),
      );
      if (this.layout.hasRanges) this.#unsent.note(id);
    }
    this.#draws = undefined;
    this.followRanges(meshes);
  }

  /** It zeroes instance counts too, so call it only ahead of a cull. */
  sendArgs(): void {
    const { buffer } = this.resources.bins;
    const words = this.#sizes.lodCount * ARGS_WORDS;
    this.#unsent.send(this.#device, buffer, this.#meshTable.args, words);
  }

  /** Follows whatever has written the bins. */
  recordArgs(recording: Recording): void {
    const isPlain = this.layout.hasRanges && !this.#meshTable.hasParts;
    if (isPlain && this.#table.isEmpty && !this.#separateArgs) return;
    this.layOut();
    this.#table.record(recording, this.resources);
    this.#separateArgs?.record(recording);
  }

  /** Points the draws of some meshes at their ranges, as `range_of` in output.wgsl finds them. */
  followRanges(meshes: MeshIds): void {
    const ranges = this.#ranges;
    const { hasRanges, rangeStep, runLength } = this.layout;
    for (const mesh of meshes === 'all' ? this.#drawsByMesh.keys() : meshes) {
      let first = 0;
      let length = runLength;
      if (hasRanges) {
        first = rangeStep > 0 ? mesh * rangeStep : ranges.firstOf(mesh);
        // A mesh with no instances may have an empty range, which cannot be bound.
        length = Math.min(ranges.lengthOf(mesh) || RANGE_STEP, this.#settings.maxVisible);
      }
      for (const draw of this.#drawsByMesh[mesh] ?? []) this.#point(draw, first, length);
    }
  }

  #newDraw(mesh: number, lod: number, part: number, batch: number, indexed: boolean): MovableDraw {
    const { bins, ids } = this.resources;
    const run = this.layout.hasRanges ? lod : 0;
    const outputs = this.outputs.map((buffers) => ({ buffer: buffers[run], offset: 0, size: 0 }));
    const hasMatrices = this.#settings.output === 'matrices';
    const offset = (mesh * this.#sizes.lodCount + lod) * ARGS_BYTES;
    return {
      mesh,
      lod,
      part,
      batch,
      indexed,
      args: { buffer: bins.buffer, offset, size: ARGS_BYTES },
      ids: { buffer: ids.buffer, offset: 0, size: 0 },
      instances: hasMatrices ? outputs.shift()! : { buffer: ids.buffer, offset: 0, size: 0 },
      gathered: outputs.length > 0 ? outputs : NOTHING_GATHERED,
    };
  }

  #point({ lod, ids, instances, gathered }: MovableDraw, first: number, length: number): void {
    const { hasRanges, runLength, entryBytes, strides } = this.layout;
    const entry = (hasRanges ? lod * runLength : 0) + first;
    place(ids, entry, length, entryBytes);
    if (this.#settings.output === 'matrices') place(instances, first, length, strides[0]);
    else place(instances, entry, length, entryBytes);
    for (let i = 0; i < gathered.length; i++)
      place(gathered[i], first, length, this.#settings.gather[i].stride);
  }

  #meshDraws(rows: TableRow[]): Draw[] {
    // `flat` takes ten times as long.
    const draws: Draw[] = [];
    for (const own of this.#drawsByMesh) {
      for (const draw of own ?? []) {
        const { mesh, lod, part } = draw;
        if (part === 0 && this.layout.hasRanges) {
          draws.push(draw);
          continue;
        }
        // A new object, as the old one still serves a cull that has the old table.
        const args = { ...draw.args };
        draws.push({ ...draw, args });
        const bin = mesh * this.#sizes.lodCount + lod;
        rows.push({ part: this.#meshes[mesh]!.lods.levels[lod].parts[part], bin, args });
      }
    }
    return draws;
  }

  #batchDraws(rows: TableRow[]): Draw[] {
    const vertexCounts: number[] = [];
    for (const mesh of this.#meshes) {
      if (!mesh?.lods.hasMeshlets) continue;
      for (const { parts } of mesh.lods.levels)
        vertexCounts[mesh.batch] = Math.max(vertexCounts[mesh.batch] ?? 0, parts[0].args[0]);
    }
    // It passes over the holes.
    return vertexCounts.flatMap((vertexCount, batch) => {
      const draw = this.#newDraw(-1, -1, 0, batch, false);
      this.#point(draw, batch * this.layout.rangeStep, this.#settings.maxVisible);
      const part = { indexed: false, args: [vertexCount, 0, 0, 0, 0] };
      rows.push({ part, bin: batch, args: draw.args });
      return draw;
    });
  }
}
