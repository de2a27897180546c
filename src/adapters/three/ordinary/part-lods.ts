// The place of one LOD of a part in a store: its ids in a segment of its batch, and its share of a copy.

import type { Steps } from '../../../slices.js';
import type { Copy } from '../../merge/geometry-pool.js';
import type { MergedStore } from '../../merge/merged-store.js';
import type { Segment, SegmentKind } from '../../merge/segment.js';
import type { Batch } from './batch.js';
import type { PooledShape } from './geometry-record.js';
import type { PartLod } from './member.js';

/** How many more ids the segments of one kind are about to be asked for. */
export interface Demand {
  ids: number;
}

/**
 * Finds one with room for so many ids. A new one is long enough for the demand for its kind, and half as long again as
 * those before it, so that meshes which come one by one need few.
 */
export function* segmentFor(
  store: MergedStore,
  batch: Batch,
  kind: SegmentKind,
  idCount: number,
  demand: { readonly own: Demand; readonly all: Demand },
): Steps<Segment> {
  const others = batch.segmentsOf(kind);
  let segment = others.find(({ room }) => room >= idCount);
  if (!segment) {
    const wanted = Math.max(demand.own.ids, idCount);
    const before = others.reduce((sum, { length }) => sum + length, 0);
    segment = yield* store.openSegment(
      kind,
      Math.max(wanted, Math.ceil(before / 2)),
      demand.all.ids,
    );
    demand.all.ids -= wanted;
    batch.addSegment(segment);
  }
  demand.own.ids -= idCount;
  return segment;
}

export function takeLod(
  segment: Segment,
  idCount: number,
  shape: PooledShape,
  copy: Copy,
): PartLod {
  if (segment.kind.instanced) {
    shape.shared ??= { copy, users: 0 };
    shape.shared.users++;
  } else shape.copies++;
  return { segment, shape, copy, ids: segment.take(idCount) };
}

export function releaseLod(store: MergedStore, batch: Batch, lod: PartLod): void {
  const { segment, shape, copy, ids } = lod;
  store.remove(segment, ids, copy);
  segment.give(ids);
  if (segment.room === segment.length) {
    batch.removeSegment(segment);
    store.closeSegment(segment);
  }
  if (!segment.kind.instanced) shape.copies--;
  else if (--shape.shared!.users === 0) shape.shared = undefined;
  if (shape.shared?.copy !== copy) store.geometries.free(copy);
}
