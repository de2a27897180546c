import { isAffine } from '../../core/matrices.js';
import { RENDER_LAYERS } from '../../merge/merged-pass.js';
import type { Drawable } from './fitness.js';

export const Flag = {
  /** These three are as of `seenAt`. */
  visible: 1,
  hasChildren: 2,
  frustumCulled: 4,
  /** These two are as of `checkedAt`. A dormant member differs from what was merged, so three.js draws it. */
  dormant: 8,
  castShadow: 16,
  /** What the GPU has of it lies within its sphere, so the culler leaves it out wherever three.js would. */
  inSphere: 32,
  /** Some render has had it in view since the matrices were last updated. */
  wasInView: 64,
  /** The GPU has an older matrix. */
  moved: 128,
  /** It has one part, and there is nothing to do for it unless it is edited. */
  settled: 256,
} as const;

/** A position, a scale and a quaternion. */
const POSE = 10;

function grown<Numbers extends Float64Array | Int32Array | Uint16Array | Uint8Array>(
  old: Numbers,
  length: number,
): Numbers {
  const larger = new (old.constructor as new (length: number) => Numbers)(length);
  larger.set(old);
  return larger;
}

/** What was last seen of each member, by slot. Going over a scene is bound by cache misses, so it is in flat arrays. */
export class Sightings {
  flags = new Uint16Array(0);
  /** The epochs in which it was last looked at, and checked. It is checked only while it is in view. */
  seenAt = new Int32Array(0);
  checkedAt = new Int32Array(0);
  layers = new Int32Array(0);
  /** Of the parent's world matrix that its own was last made from, or 0. */
  parentStamps = new Int32Array(0);
  /** For each render of a frame, the `Want` that the GPU's layers stand for. */
  renderWants = new Uint8Array(0);
  /** The most that its matrix stretches anything. */
  scales = new Float64Array(0);
  /** The sphere that three.js would test: its centre in the world, and its radius. */
  spheres = new Float64Array(0);
  /** Round what the GPU draws of it in the world, min then max. */
  boxes = new Float64Array(0);
  #matrices = new Float64Array(0);
  #poses = new Float64Array(0);

  wasVisibleSince(slot: number, epoch: number): boolean {
    return this.seenAt[slot] >= epoch && this.has(slot, Flag.visible);
  }

  hasChildren(slot: number): boolean {
    return this.has(slot, Flag.hasChildren);
  }

  begin(slot: number, { matrixWorld }: Drawable): void {
    if (slot === this.flags.length) this.#grow(2 * slot + 64);
    this.flags[slot] = 0;
    this.seenAt[slot] = -1;
    this.checkedAt[slot] = -1;
    this.parentStamps[slot] = 0;
    this.renderWants.fill(0, RENDER_LAYERS * slot, RENDER_LAYERS * (slot + 1));
    matrixWorld.toArray(this.#matrices, 16 * slot);
  }

  has(slot: number, flag: number): boolean {
    return (this.flags[slot] & flag) !== 0;
  }

  set(slot: number, flag: number, isOn: boolean): void {
    this.flags[slot] = isOn ? this.flags[slot] | flag : this.flags[slot] & ~flag;
  }

  matrixOf(slot: number): Float64Array {
    return this.#matrices.subarray(16 * slot, 16 * slot + 16);
  }

  /** Takes its box, min then max, to where it was last seen. */
  placeBox(slot: number, box: readonly number[]): void {
    const m = this.#matrices;
    for (let axis = 0; axis < 3; axis++) {
      let min = m[16 * slot + 12 + axis];
      let max = min;
      for (let column = 0; column < 3; column++) {
        const factor = m[16 * slot + 4 * column + axis];
        min += Math.min(factor * box[column], factor * box[3 + column]);
        max += Math.max(factor * box[column], factor * box[3 + column]);
      }
      this.boxes[6 * slot + axis] = min;
      this.boxes[6 * slot + 3 + axis] = max;
    }
  }

  hasSameMatrix(slot: number, { matrixWorld: { elements } }: Drawable): boolean {
    const matrices = this.#matrices;
    for (let index = 0; index < 16; index++)
      if (elements[index] !== matrices[16 * slot + index]) return false;
    return true;
  }

  takeMatrix(slot: number, object: Drawable): void {
    if (this.hasSameMatrix(slot, object)) return;
    object.matrixWorld.toArray(this.#matrices, 16 * slot);
    this.flags[slot] |= Flag.moved;
    this.parentStamps[slot] = 0;
  }

  /** Notes its position, scale and rotation, and says whether they are as they were. */
  takePose(slot: number, { position: p, scale: s, quaternion: q }: Drawable): boolean {
    const poses = this.#poses;
    const at = POSE * slot;
    const isInPlace = p.x === poses[at] && p.y === poses[at + 1] && p.z === poses[at + 2];
    const hasSize = s.x === poses[at + 3] && s.y === poses[at + 4] && s.z === poses[at + 5];
    const isUnturned =
      q.x === poses[at + 6] &&
      q.y === poses[at + 7] &&
      q.z === poses[at + 8] &&
      q.w === poses[at + 9];
    if (isInPlace && hasSize && isUnturned) return true;
    p.toArray(poses, at);
    s.toArray(poses, at + 3);
    q.toArray(poses, at + 6);
    return false;
  }

  /** Says whether it is visible. */
  glance(slot: number, object: Drawable, epoch: number): boolean {
    const { visible } = object;
    const own =
      (visible ? Flag.visible : 0) |
      (visible && object.children.length > 0 ? Flag.hasChildren : 0) |
      (object.frustumCulled ? Flag.frustumCulled : 0);
    this.seenAt[slot] = epoch;
    this.flags[slot] =
      (this.flags[slot] & ~(Flag.visible | Flag.hasChildren | Flag.frustumCulled)) | own;
    return visible;
  }

  /** Reads what three.js reads of a mesh that is out of view, and no more. */
  look(slot: number, object: Drawable, epoch: number): void {
    if (!this.glance(slot, object, epoch)) return;
    const m = object.matrixWorld.elements;
    const { geometry } = object;
    if (!isAffine(m) || !geometry) {
      // Its check then hands it to three.js.
      this.flags[slot] &= ~(Flag.frustumCulled | Flag.inSphere);
      return;
    }
    if (geometry.boundingSphere === null) geometry.computeBoundingSphere();
    const { center, radius: ownRadius } = geometry.boundingSphere!;
    const x = m[0] * center.x + m[4] * center.y + m[8] * center.z + m[12];
    const y = m[1] * center.x + m[5] * center.y + m[9] * center.z + m[13];
    const z = m[2] * center.x + m[6] * center.y + m[10] * center.z + m[14];
    const scaleSq = Math.max(
      m[0] * m[0] + m[1] * m[1] + m[2] * m[2],
      m[4] * m[4] + m[5] * m[5] + m[6] * m[6],
      m[8] * m[8] + m[9] * m[9] + m[10] * m[10],
    );
    this.scales[slot] = Math.sqrt(scaleSq);
    const radius = ownRadius * this.scales[slot];
    const { spheres } = this;
    const at = 4 * slot;
    if (
      x === spheres[at] &&
      y === spheres[at + 1] &&
      z === spheres[at + 2] &&
      radius === spheres[at + 3]
    )
      return;
    spheres[at] = x;
    spheres[at + 1] = y;
    spheres[at + 2] = z;
    spheres[at + 3] = radius;
    this.flags[slot] &= ~(Flag.inSphere | Flag.settled);
  }

  #grow(length: number): void {
    this.flags = grown(this.flags, length);
    this.seenAt = grown(this.seenAt, length);
    this.checkedAt = grown(this.checkedAt, length);
    this.layers = grown(this.layers, length);
    this.parentStamps = grown(this.parentStamps, length);
    this.renderWants = grown(this.renderWants, RENDER_LAYERS * length);
    this.scales = grown(this.scales, length);
    this.spheres = grown(this.spheres, 4 * length);
    this.boxes = grown(this.boxes, 6 * length);
    this.#matrices = grown(this.#matrices, 16 * length);
    this.#poses = grown(this.#poses, POSE * length);
  }
}
