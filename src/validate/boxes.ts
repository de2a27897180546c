import { MAX_MAGNITUDE } from './arguments.js';
import { sumRoundedDown, sumRoundedUp } from './precision.js';

/** `'min-max'`: two corners. `'center-extents'`: the centre, then half sizes. */
export type BoxLayout = 'min-max' | 'center-extents';

/** Spheres are held as the cubes round them. */
export type ShapeLayout = BoxLayout | 'center-radius';

export function numbersOf(layout: ShapeLayout): number {
  return layout === 'center-radius' ? 4 : BOX_NUMBERS;
}

export const BOX_LAYOUTS: readonly BoxLayout[] = ['min-max', 'center-extents'];
export const BOX_NUMBERS = 6;
export const BOX_BYTES = BOX_NUMBERS * 4;
export const ANCHOR_BYTES = 12;

/** Min-max corners in f32. With anchors, each box is relative to its own three floats. */
export interface PackedBoxes {
  readonly corners: Float32Array;
  readonly anchors?: Float32Array;
}

function cubesOf(spheres: ArrayLike<number>): Float64Array {
  const cubes = new Float64Array((spheres.length / 4) * BOX_NUMBERS);
  for (let from = 0, to = 0; from < spheres.length; from += 4) {
    for (let part = 0; part < BOX_NUMBERS; part++) cubes[to++] = spheres[from + Math.min(part, 3)];
  }
  return cubes;
}

/** Narrows boxes to f32, rounding outward. The corners may be `data` itself. */
export function packBoxes(
  data: ArrayLike<number>,
  layout: ShapeLayout,
  anchored: boolean,
): PackedBoxes {
  if (layout === 'center-radius') return packBoxes(cubesOf(data), 'center-extents', anchored);
  const centered = layout === 'center-extents';
  if (data instanceof Float32Array && !centered && !anchored) return { corners: data };

  const corners = new Float32Array(data.length);
  const anchors = anchored ? new Float32Array(data.length / 2) : undefined;
  for (let at = 0; at < data.length; at += BOX_NUMBERS) {
    let empty = false;
    for (let axis = 0; axis < 3; axis++) {
      const first = data[at + axis];
      const second = data[at + axis + 3];
      empty ||= centered ? second < 0 : first > second;
      if (!(Math.abs(first) <= MAX_MAGNITUDE && Math.abs(second) <= MAX_MAGNITUDE)) {
        corners[at + axis] = -Infinity;
        corners[at + axis + 3] = Infinity;
        continue;
      }
      const anchor = anchors ? Math.fround(centered ? first : (first + second) / 2) : 0;
      if (anchors) anchors[at / 2 + axis] = anchor;
      // A centre less its own narrowed value is exact, so each corner is rounded only once.
      corners[at + axis] = centered
        ? sumRoundedDown(first - anchor, -second)
        : sumRoundedDown(first, -anchor);
      corners[at + axis + 3] = centered
        ? sumRoundedUp(first - anchor, second)
        : sumRoundedUp(second, -anchor);
    }
    // Outward rounding could turn a barely empty box into a thin one.
    if (empty) corners.fill(Infinity, at, at + 3).fill(-Infinity, at + 3, at + 6);
  }
  return { corners, anchors };
}
