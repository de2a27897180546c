import { checkStorageBuffer, isBufferArgument } from '../../gpu/buffer-arguments.js';
import { checkEncoder, type BufferSlice } from '../../gpu/buffers.js';
import { Recording } from '../../gpu/recording.js';
import { frustumInput } from './kernels/classify.js';
import { answerBytes, recordSearch } from './kernels/search.js';
import { recordTransform } from './kernels/transform.js';
import * as world from '../../math/world.js';
import { BOX_BYTES } from '../../validate/boxes.js';
import { checkMatrices } from '../../validate/matrices.js';
import { checkFrustum } from '../../validate/planes.js';
import { type Probes, readPoints, readRays } from '../probes.js';
import * as selections from '../selections.js';
import type { MisuseChecks } from '../../validate/misuse-checks.js';
import { badArgument, checkMultiple, checkObject, readPoint } from '../../validate/arguments.js';
import type { BoxSets } from '../box-sets.js';
import type { BoundsRecorder, OutputBuffer } from '../types.js';
import type { ServiceContext } from './context.js';
import { borrowedMatrices, uploadedMatrices } from './matrix-source.js';
import * as operations from './operations.js';
import type { GpuStore } from './store.js';

type RecordedOperation<Input> = Pick<operations.Operation<Input, unknown>, 'bytes' | 'record'>;
/** A query's kernel, with its input. */
type OperationCall<Input> = readonly [RecordedOperation<Input>, Input];

function outputRange(
  output: OutputBuffer,
  size: number,
  inputs: readonly GPUBuffer[],
): BufferSlice {
  checkObject('output', output, ['buffer', 'offset']);
  const { buffer, offset = 0 } = output;
  checkMultiple('output.offset', offset, 4, 0);
  checkStorageBuffer('output.buffer', buffer, offset + size);
  if (inputs.includes(buffer)) {
    throw badArgument(
      'output.buffer is also an input; WebGPU cannot read and write one buffer at once, so use a second',
    );
  }
  return { buffer, offset, size };
}

/** It tests every box: by the time the caller submits, a tree could be out of date. */
function list(selection: selections.Selection): OperationCall<selections.Selection> {
  return [operations.select(selection), selection];
}

/** For the same reason it fits the tree again, if the boxes have changed by then. */
function search(
  { scheduler }: ServiceContext,
  { tree }: GpuStore,
  probes: Probes,
): OperationCall<Probes> {
  const record: RecordedOperation<Probes>['record'] = (recording, boxes, inputs, rows) => {
    const trees = tree.forRecordedSearch(boxes, probes.count);
    scheduler.flushWrites();
    trees.refit(recording);
    recordSearch(recording, boxes, inputs, rows, trees.windows);
  };
  return [{ bytes: () => answerBytes(probes), record }, probes];
}

/** Records kernels into the caller's encoder. */
export function createRecorder(
  context: ServiceContext,
  sets: BoxSets<GpuStore>,
  misuse: MisuseChecks,
): BoundsRecorder {
  function begin(encoder: GPUCommandEncoder, store: GpuStore): Recording {
    checkEncoder(encoder);
    const failure = context.scheduler.closedBy ?? store.allocation.failure;
    if (failure) throw failure;
    // The caller may submit before this tick ends, and must see the transforms made before.
    context.scheduler.flushWrites();
    const recording = new Recording(context.recorded, encoder);
    store.isRecorded = true;
    store.readDriven?.(recording);
    return recording;
  }

  function record<Input>(
    encoder: GPUCommandEncoder,
    store: GpuStore,
    [kernel, input]: OperationCall<Input>,
    output: OutputBuffer,
  ): void {
    const { source, count } = store;
    const range = outputRange(output, kernel.bytes(count), [source.buffer]);
    const recording = begin(encoder, store);
    if (range.size > 0) kernel.record(recording, source, [input], { ...range, stride: range.size });
    recording.end();
  }

  function byteABox(kernel: typeof operations.classify): BoundsRecorder['classify'] {
    return (encoder, shapes, frustum, output) => {
      checkFrustum(frustum);
      const store = sets.shapes(shapes);
      record(encoder, store, [kernel, frustumInput(store.source, frustum)], output);
    };
  }

  return {
    classify: byteABox(operations.classify),
    countPlanesOutside: byteABox(operations.countPlanesOutside),
    cull(encoder, shapes, frustum, output, options = {}) {
      checkObject('options', options, ['exact']);
      const { store, selection } = sets.culled(shapes, frustum, options.exact);
      record(encoder, store, list(selection), output);
    },
    withinRadius: (encoder, boxes, point, radius, output) =>
      record(encoder, sets.store(boxes), list(selections.withinRadius(point, radius)), output),
    containing: (encoder, boxes, shape, output) =>
      record(encoder, sets.store(boxes), list(selections.containing(shape)), output),
    overlapping: (encoder, boxes, box, output) =>
      record(encoder, sets.store(boxes), list(selections.overlapping(box)), output),
    nearest(encoder, boxes, points, output, options = {}) {
      checkObject('options', options, ['k', 'maxDistance']);
      const store = sets.store(boxes);
      const probes = readPoints(points, options.k, options.maxDistance);
      record(encoder, store, search(context, store, probes), output);
    },
    raycast(encoder, boxes, rays, output, options = {}) {
      checkObject('options', options, ['k', 'maxDistance']);
      const store = sets.store(boxes);
      const probes = readRays(rays, options.k, options.maxDistance);
      record(encoder, store, search(context, store, probes), output);
    },
    distanceSq(encoder, boxes, point, output) {
      const from = world.split(readPoint('point', point));
      record(encoder, sets.store(boxes), [operations.distanceSq, from], output);
    },
    union(encoder, boxes, output) {
      const kernel = { ...operations.union, bytes: () => BOX_BYTES };
      record(encoder, sets.store(boxes), [kernel, undefined], output);
    },
    transform(encoder, boxes, matrices, output) {
      const store = sets.store(boxes);
      const { source, count } = store;
      const borrowed = isBufferArgument(matrices);
      if (!borrowed) {
        checkMatrices(matrices, count);
        misuse.checkMatrices(matrices);
      }
      const inputs = borrowed ? [source.buffer, matrices.buffer] : [source.buffer];
      const target = outputRange(output, count * BOX_BYTES, inputs);
      const matrixSource = borrowed
        ? borrowedMatrices(matrices, count)
        : uploadedMatrices(context.device, matrices, source, (packed) => ({
            locate: (recording) => recording.upload(packed),
          }));
      const recording = begin(encoder, store);
      recordTransform(recording, source, matrixSource, target);
      recording.end();
    },
  };
}
