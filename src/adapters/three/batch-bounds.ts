import { type BatchedMesh, Box3, DynamicDrawUsage } from 'three/webgpu';
import { type Attribute, measure, uploadedOf } from './bounds.js';
import { type Inside, internals } from './internals.js';

/** One geometry of a batch: its range of indices or vertices, and the box round those. */
export interface BatchedRange {
  readonly start: number;
  readonly count: number;
  readonly bounds: Box3;
}

const DELETED: BatchedRange = { start: 0, count: 0, bounds: /* @__PURE__ */ new Box3() };
const scratch = /* @__PURE__ */ new Box3();

/** The bounds of each geometry of a `BatchedMesh`, from its vertices. */
export class BatchBounds {
  readonly #mesh: BatchedMesh;
  readonly #batch: Inside<'BatchedMesh'>;
  /** By three.js's own box, which is replaced whenever a geometry is set. */
  #measured = new WeakMap<Box3, Box3>();
  #seen?: { position: Attribute; version: number; frame: number };

  constructor(mesh: BatchedMesh, batch: Inside<'BatchedMesh'>) {
    this.#mesh = mesh;
    this.#batch = batch;
  }

  /** Since it was measured, in the same frame. */
  get isEdited(): boolean {
    return this.hasChanged(this.#seen!.frame);
  }

  hasChanged(frame: number): boolean {
    return this.#editsBy(frame) > 0;
  }

  /** Setting a geometry is one edit. If there were others, any vertex may have moved. */
  measure(frame: number): BatchedRange[] {
    const { position } = this.#mesh.geometry.attributes;
    const infos = this.#batch._geometryInfo.map((info) => internals.open('BatchedGeometry', info));
    const set = infos.filter((one) => one.active && !this.#measured.has(one.boundingBox!));
    // What is outside the ranges stays as it was on the GPU, whatever the array says.
    const kept = uploadedOf(position).updateRanges.length > 0 ? this.#measured : undefined;
    if (this.#editsBy(frame) > set.length) this.#measured = new WeakMap();
    this.#seen = { position, version: uploadedOf(position).version, frame };
    return infos.map((info, id) => {
      if (!info.active) return DELETED;
      // It makes three.js's own box, if there is none.
      this.#mesh.getBoundingBoxAt(id, scratch);
      const { start, count, vertexStart, vertexCount } = this.#mesh.getGeometryRangeAt(id)!;
      const bounds =
        this.#measured.get(info.boundingBox!) ??
        measure(position, vertexStart, vertexCount).union(
          kept?.get(info.boundingBox!) ?? DELETED.bounds,
        );
      this.#measured.set(info.boundingBox!, bounds);
      return { start, count, bounds };
    });
  }

  #editsBy(frame: number): number {
    const { position } = this.#mesh.geometry.attributes;
    const seen = this.#seen;
    if (!seen || position !== seen.position) return Infinity;
    const { version, usage } = uploadedOf(position);
    return usage === DynamicDrawUsage && frame !== seen.frame ? Infinity : version - seen.version;
  }
}
