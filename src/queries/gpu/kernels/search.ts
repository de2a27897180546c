import source from '../../../../shaders/queries/search.wgsl?kernel';
import type { BufferSlice } from '../../../gpu/buffers.js';
import { shaderOf } from '../../../gpu/shader.js';
import type { Recording, Resources } from '../../../gpu/recording.js';
import { BOX_BYTES } from '../../../validate/boxes.js';
import { type Answers, type Probes, valueLimit } from '../../probes.js';
import { type BoxSource } from './box-source.js';
import { outputResources } from '../../../gpu/primitives/rows.js';
import { recordFit, treeWindows, type WindowTree } from './box-tree.js';

const { kernels, structs } = shaderOf(source);

/** A search in a good order takes a few hundred. */
const MAX_STEPS = 8192;
/** Enough workgroups to fill a GPU. More would mostly start only to find their probe finished. */
const MAX_FINISHERS = 256;
/** This many moves or comparisons of an answer cost about as much as the test of a box. */
const MOVES_A_TEST = 8;

let searchCount = 0;

/** An answer is an f32 value, then a u32 index. */
export function answerBytes({ count, k }: Probes): number {
  return count * k * 8;
}

export function decodeAnswers(bytes: ArrayBuffer): Answers {
  const words = new Uint32Array(bytes);
  const indices = new Uint32Array(words.length / 2);
  const bits = new Uint32Array(indices.length);
  for (let i = 0; i < indices.length; i++) {
    bits[i] = words[i * 2];
    indices[i] = words[i * 2 + 1];
  }
  return { indices, values: new Float32Array(bits.buffer) };
}

function packProbes(queries: readonly Probes[], count: number): Float32Array {
  const [high, low, inverse] = (['high', 'low', 'inverse'] as const).map((field) =>
    structs.Probe.word(field),
  );
  const packed = new Float32Array((count * structs.Probe.size) / 4);
  let to = 0;
  for (const { origins, inverses } of queries) {
    for (let from = 0; from < origins.length; from += 3, to += structs.Probe.size / 4) {
      for (let axis = 0; axis < 3; axis++) {
        packed[to + high + axis] = origins[from + axis];
        packed[to + low + axis] = origins[from + axis] - Math.fround(origins[from + axis]);
        packed[to + inverse + axis] = inverses ? inverses[from + axis] : 0;
      }
    }
  }
  return packed;
}

/**
 * Splits the probes into runs that a dispatch ends in time, if each costs `tests` box tests. It has to
 * assume the worst: a recorded search cannot wait to learn which probes are long.
 */
function* runsOf(
  { tuning }: Recording,
  count: number,
  tests: number,
): Generator<{ first: number; end: number }> {
  const length = Math.max(Math.floor(tuning.searchTests / tests), 1);
  for (let first = 0; first < count; first += length)
    yield { first, end: Math.min(first + length, count) };
}

/** Writes the answers of queries that differ only in where their probes are. The trees must be fitted. */
export function recordSearch(
  recording: Recording,
  boxes: BoxSource,
  queries: readonly Probes[],
  output: BufferSlice,
  trees: readonly WindowTree[],
): void {
  const [like] = queries;
  const count = like.count * queries.length;
  if (count === 0) return;
  const shared = {
    probes: recording.upload(packProbes(queries, count)),
    ...outputResources(recording, output),
  };
  const { k } = like;
  // It is compared as bits, in which -0 would be over Infinity.
  const limit = Math.min(Math.abs(valueLimit(like)), 3e38);
  const stamp = ++searchCount;
  const params = (first: number, end: number): Resources<'search'> => ({
    search: recording.params(structs.Search, { first, end, k, limit, steps: MAX_STEPS, stamp }),
  });
  // A set of no boxes still has to write that nothing was found, so one invalid box stands in.
  const searched =
    boxes.count > 0
      ? boxes
      : {
          ...boxes,
          ...recording.upload(new Uint8Array(BOX_BYTES).fill(0xff)),
          count: 1,
          anchors: undefined,
          live: undefined,
        };
  if (searched !== boxes) recordFit(recording, searched, trees);
  const constants = { RAYS: like.inverses !== undefined };
  const unfinished = recording.scratch((1 + count) * 4);
  const flags = { unfinished, unfinished_out: unfinished };
  const lanes = kernels.finish_search.workgroupSize;
  // Each box may move every answer, and each lane compares the offers of all for each answer.
  const testsABox = Math.ceil(k / MOVES_A_TEST);
  const mergeTests = (k * lanes * lanes) / MOVES_A_TEST;
  for (const window of treeWindows(recording, searched, trees)) {
    const inputs = [window.resources, shared, constants, flags] as const;
    // A walk of everything takes under two steps a box.
    const steps = 2 * window.count;
    for (const { first, end } of runsOf(recording, count, Math.min(steps, MAX_STEPS) * testsABox))
      recording.dispatch(kernels.search_tree, end - first, ...inputs, params(first, end));
    if (steps <= MAX_STEPS) continue;
    for (const { first, end } of runsOf(recording, count, window.count * testsABox + mergeTests)) {
      const wanted = Math.ceil((end - first) / recording.tuning.finished);
      const threads = Math.min(wanted, MAX_FINISHERS) * lanes;
      recording.dispatch(kernels.finish_search, threads, ...inputs, params(first, end));
    }
  }
}
