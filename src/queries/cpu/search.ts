import { type Answers, NO_BOX, type Probes, valueLimit } from '../probes.js';
import { LEAF_SIZE } from '../tree-layout.js';
import type { BoxTree } from './box-tree.js';
import { distanceSq, rayDistance } from './gaps.js';

const MAX_DEPTH = 32;

/** Finds the closest boxes to each point or along each ray, visiting the nearer child first. */
export function search(
  { bounds, lowestIndex, firstLeaf, boxes }: BoxTree,
  probes: Probes,
): Answers {
  const { count, k, origins, inverses } = probes;
  const { corners } = boxes;
  const order = boxes.order!;
  const indices = new Uint32Array(count * k).fill(NO_BOX);
  const values = new Float32Array(count * k);
  const best = new Float64Array(k);
  const stack = new Int32Array(MAX_DEPTH);
  const stackValues = new Float64Array(MAX_DEPTH);
  const limit = Math.min(valueLimit(probes), Number.MAX_VALUE);

  for (let probe = 0; probe < count; probe++) {
    const at = probe * 3;
    const first = probe * k;
    let worst = limit;
    let worstIndex = boxes.count;
    let found = 0;
    stack[0] = 1;
    stackValues[0] = 0;
    for (let depth = 1; depth > 0;) {
      const node = stack[--depth];
      if (
        stackValues[depth] > worst ||
        (stackValues[depth] === worst && lowestIndex[node] >= worstIndex)
      )
        continue;
      if (node < firstLeaf) {
        const left = inverses
          ? rayDistance(bounds, node * 12, origins, inverses, at)
          : distanceSq(bounds, node * 12, origins, at);
        const right = inverses
          ? rayDistance(bounds, node * 12 + 6, origins, inverses, at)
          : distanceSq(bounds, node * 12 + 6, origins, at);
        const rightFirst =
          right < left || (right === left && lowestIndex[node * 2 + 1] < lowestIndex[node * 2]);
        stack[depth] = node * 2 + (rightFirst ? 0 : 1);
        stackValues[depth++] = rightFirst ? left : right;
        stack[depth] = node * 2 + (rightFirst ? 1 : 0);
        stackValues[depth++] = rightFirst ? right : left;
        continue;
      }
      for (
        let slot = (node - firstLeaf) * LEAF_SIZE, end = Math.min(slot + LEAF_SIZE, boxes.count);
        slot < end;
        slot++
      ) {
        const value = inverses
          ? rayDistance(corners, slot * 6, origins, inverses, at)
          : distanceSq(corners, slot * 6, origins, at);
        if (!(value <= worst)) continue;
        const index = order[slot];
        if (value === worst && index > worstIndex) continue;
        let place = found < k ? found++ : k - 1;
        for (
          ;
          place > 0 &&
          (best[place - 1] > value ||
            (best[place - 1] === value && indices[first + place - 1] > index));
          place--
        ) {
          best[place] = best[place - 1];
          indices[first + place] = indices[first + place - 1];
        }
        best[place] = value;
        indices[first + place] = index;
        if (found < k) continue;
        worst = best[k - 1];
        worstIndex = indices[first + k - 1];
      }
    }
    for (let place = 0; place < k; place++)
      values[first + place] = place < found ? best[place] : Infinity;
  }
  return { indices, values };
}
