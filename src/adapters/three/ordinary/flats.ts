// Where flat meshes overlap in one plane, as decals and the layers of a drawing do, depth ties everywhere.
// Only three.js's own order then tells which shows.

import { Box3, Matrix3, type Matrix4, Plane, Vector3 } from 'three/webgpu';
import type { Steps } from '../../../slices.js';
import type { Attribute } from '../bounds.js';

/** As a share of a size or a distance. */
const TOLERANCE = 1e-6;
const MOST_SAMPLES = 4096;
const DIRECTION_STEPS = 256;
const FEW_PATCHES = 32;
const AXES = ['u', 'v'] as const;

/** In a geometry's own space. */
export interface Flat {
  readonly plane: Plane;
  readonly box: Box3;
}

const [first, second, point, normal] = /* @__PURE__ */ Array.from(
  { length: 4 },
  () => new Vector3(),
);
const box = /* @__PURE__ */ new Box3();
const plane = /* @__PURE__ */ new Plane();
const normalMatrix = /* @__PURE__ */ new Matrix3();

/** It ends at the first vertex off the plane, which in a solid comes soon. */
export function flatOf(position: Attribute): Flat | null {
  const step = Math.ceil(position.count / MOST_SAMPLES);
  let known = 0;
  box.makeEmpty();
  for (let index = 0; index < position.count; index += step) {
    const z = position.itemSize > 2 ? position.getZ(index) : 0;
    box.expandByPoint(point.set(position.getX(index), position.getY(index), z));
    if (known === 0) first.copy(point);
    const distance = point.sub(first).length();
    if (known === 3 && !(Math.abs(normal.dot(point)) <= TOLERANCE * (distance + first.length())))
      return null;
    if (known === 2 && normal.crossVectors(second, point).length() > 1e-3 * distance) {
      normal.normalize();
      known++;
    } else if (known === 0 || (known === 1 && distance > 0)) {
      second.copy(point).normalize();
      known++;
    }
  }
  if (known < 3) return null;
  return { plane: new Plane().setFromNormalAndCoplanarPoint(normal, first), box: box.clone() };
}

export interface PlacedFlat<Owner> {
  readonly owner: Owner;
  readonly flat: Flat;
  readonly matrix: Matrix4;
  /** Two with the same one look alike, whichever is on top. */
  readonly plainColor?: object;
}

interface Patch<Owner> {
  readonly of: PlacedFlat<Owner>;
  readonly offset: number;
  readonly slack: number;
  /** Along the two axes that the plane faces least. */
  readonly u: readonly [number, number];
  readonly v: readonly [number, number];
}

function patchOf<Owner>(of: PlacedFlat<Owner>): { direction: string; patch: Patch<Owner> } {
  const { flat, matrix } = of;
  plane.copy(flat.plane).applyMatrix4(matrix, normalMatrix.getNormalMatrix(matrix));
  const steps = plane.normal.toArray().map((part) => Math.round(part * DIRECTION_STEPS));
  const sizes = steps.map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  const sign = Math.sign(steps[axis]);
  const { min, max } = box.copy(flat.box).applyMatrix4(matrix);
  const slack = 4 * TOLERANCE * Math.max(min.length(), max.length());
  const along = (turn: number): [number, number] => [
    min.getComponent((axis + turn) % 3) + slack,
    max.getComponent((axis + turn) % 3) - slack,
  ];
  const patch = { of, offset: sign * plane.constant, slack, u: along(1), v: along(2) };
  return { direction: steps.map((part) => sign * part).join(), patch };
}

function clash<Owner>(a: Patch<Owner>, b: Patch<Owner>): boolean {
  const overlap = AXES.every((axis) => a[axis][0] < b[axis][1] && b[axis][0] < a[axis][1]);
  return a !== b && overlap && !(a.of.plainColor && a.of.plainColor === b.of.plainColor);
}

/** Those on either side of their mean. One that lies across it is in both. */
function halvesOf<Owner>(patches: readonly Patch<Owner>[], axis: 'u' | 'v'): Patch<Owner>[][] {
  const total = patches.reduce((sum, one) => sum + one[axis][0] + one[axis][1], 0);
  const cut = total / (2 * patches.length);
  return [patches.filter((one) => one[axis][0] < cut), patches.filter((one) => one[axis][1] > cut)];
}

/** It halves the plane for as long as that parts the patches, and then compares them in pairs. */
function* search<Owner>(patches: readonly Patch<Owner>[], found: Set<Owner>): Steps {
  const { length } = patches;
  const color = patches[0]?.of.plainColor;
  if (color && patches.every(({ of }) => of.plainColor === color)) return;
  for (const axis of length > FEW_PATCHES ? AXES : []) {
    yield;
    const [low, high] = halvesOf(patches, axis);
    if (low.length + high.length > 1.25 * length || Math.max(low.length, high.length) === length)
      continue;
    yield* search(low, found);
    return yield* search(high, found);
  }
  for (const patch of patches) {
    if (patches.some((other) => clash(patch, other))) found.add(patch.of.owner);
    yield;
  }
}

/** Those whose boxes overlap another's in the same plane. Tiles that only touch are not among them. */
export function* findOverlapping<Owner>(flats: readonly PlacedFlat<Owner>[]): Steps<Set<Owner>> {
  const byDirection = new Map<string, Patch<Owner>[]>();
  for (const flat of flats) {
    const { direction, patch } = patchOf(flat);
    if (!byDirection.has(direction)) byDirection.set(direction, []);
    byDirection.get(direction)!.push(patch);
    yield;
  }
  const found = new Set<Owner>();
  for (const patches of byDirection.values()) {
    patches.sort((a, b) => a.offset - b.offset);
    for (let start = 0, end = 1; start < patches.length; end++) {
      if (patches[end]?.offset - patches[end - 1].offset <= patches[end - 1].slack) continue;
      if (end - start > 1) yield* search(patches.slice(start, end), found);
      start = end;
    }
  }
  return found;
}
