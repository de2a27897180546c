// Makes the native draws of a batch, with the pipeline and the bind groups that three.js has for its stand-in.

import type { InterleavedBuffer, WebGPURenderer } from 'three/webgpu';
import type { SegmentDraw } from '../../merge/merged-pass.js';
import type { MergedStore } from '../../merge/merged-store.js';
import type { DrawArguments, Inside } from '../internals.js';
import { setStateOnly, type StockDraw } from '../pulled-draws.js';
import type { Batch } from './batch.js';

/** A node may bring a buffer of its own, which goes by the vertex's index in its geometry. */
export function hasOnlyOwnBuffers(
  { geometry }: Batch,
  [, , , , , buffers]: DrawArguments,
): boolean {
  const streams = [...geometry.streams.values()];
  return buffers.every(
    (buffer) => buffer === geometry.instances || streams.includes(buffer as InterleavedBuffer),
  );
}

export function recordBatch(
  store: MergedStore,
  { geometry, standIn }: Batch,
  draws: readonly SegmentDraw[],
  args: DrawArguments,
  stock: StockDraw,
): void {
  const [, info, , pipeline, , buffers, , encoder, passState] = args;
  const state = passState as Inside<'PassState'>;
  const idSlot = buffers.indexOf(geometry.instances);
  // three.js then skips the stand-in's own buffers.
  buffers.forEach((buffer, slot) => (state.attributes[slot] = buffer));
  setStateOnly(stock, args, pipeline);
  let page: GPUBuffer | undefined;
  let indices: GPUBuffer | undefined;
  let indexFormat: GPUIndexFormat | undefined;
  for (const { segment, draw } of draws) {
    const { kind } = segment;
    if (page !== kind.page.buffer) {
      page = kind.page.buffer;
      for (let slot = 0; slot < buffers.length; slot++)
        if (slot !== idSlot) encoder.setVertexBuffer(slot, page);
    }
    const { ids, args: own } = draw;
    if (idSlot >= 0 && draw.indices) encoder.setVertexBuffer(idSlot, store.noInstance);
    else if (idSlot >= 0) encoder.setVertexBuffer(idSlot, ids.buffer, ids.offset, ids.size);
    if (draw.indexed) {
      const buffer = draw.indices?.buffer ?? store.geometries.indices.buffer!;
      const format = draw.indices ? 'uint32' : (kind.format as GPUIndexFormat);
      if (buffer !== indices || format !== indexFormat) encoder.setIndexBuffer(buffer, format);
      indices = buffer;
      indexFormat = format;
      encoder.drawIndexedIndirect(own.buffer, own.offset);
    } else encoder.drawIndirect(own.buffer, own.offset);
    // Only the GPU knows the triangles.
    (info as WebGPURenderer['info']).update(standIn, 0, 0);
  }
  buffers.forEach((_, slot) => (state.attributes[slot] = undefined));
  state.index = null;
}
