// One pass of a stable radix sort, on four bits of the keys. A thread takes a run of 64 pairs, and
// 64 runs make a batch. With no barriers, it suits software adapters as well as GPUs.

const RUN = 64u;
const BATCH_RUNS = 64u;
const DIGITS = 16u;

struct SortPass {
  most_pairs: u32,
  shift: u32,
}

@group(1) @binding(0) var<uniform> sorting: SortPass;
// A key and a value each.
@group(0) @binding(0) var<storage, read_write> unsorted: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> sorted: array<vec2u>;
// For each run, a byte a digit: how often it occurs.
@group(0) @binding(2) var<storage, read_write> tallies: array<vec4u>;
// For each run and digit: how often it occurs in the batch's earlier runs.
@group(0) @binding(3) var<storage, read_write> offsets: array<u32>;
// A zero, then digit by digit each batch's count. The scan makes them starts.
@group(0) @binding(4) var<storage, read_write> starts: array<u32>;
// How many pairs at the end are left out, where only the GPU knows.
@group(0) @binding(5) var<storage, read_write> unused: u32;

fn pair_count() -> u32 {
  return sorting.most_pairs - unused;
}

fn batch_count() -> u32 {
  return (pair_count() + RUN * BATCH_RUNS - 1u) / (RUN * BATCH_RUNS);
}

fn one_of(digit: u32) -> vec4u {
  return select(vec4u(), vec4u(1u << (digit % 4u * 8u)), vec4u(0u, 1u, 2u, 3u) == vec4u(digit / 4u));
}

fn count_in(tally: vec4u, digit: u32) -> u32 {
  let pair = select(tally.xy, tally.zw, digit >= 8u);
  return (select(pair.x, pair.y, (digit & 4u) != 0u) >> (digit % 4u * 8u)) & 255u;
}

@compute @workgroup_size(64)
fn count_digits(@builtin(global_invocation_id) id: vec3u) {
  let shift = sorting.shift;
  let end = min((id.x + 1u) * RUN, pair_count());
  var tally = vec4u();
  for (var at = id.x * RUN; at < end; at++) {
    tally += one_of((unsorted[at].x >> shift) % DIGITS);
  }
  if id.x < batch_count() * BATCH_RUNS {
    tallies[id.x] = tally;
  }
}

@compute @workgroup_size(64)
fn add_runs(@builtin(global_invocation_id) id: vec3u) {
  let batch = id.x / DIGITS;
  let digit = id.x % DIGITS;
  let batches = batch_count();
  if batch >= batches {
    return;
  }
  var total = 0u;
  for (var run = batch * BATCH_RUNS; run < (batch + 1u) * BATCH_RUNS; run++) {
    offsets[run * DIGITS + digit] = total;
    total += count_in(tallies[run], digit);
  }
  starts[1u + digit * batches + batch] = total;
  if id.x == 0u {
    starts[0] = 0u;
  }
}

@compute @workgroup_size(64)
fn place_pairs(@builtin(global_invocation_id) id: vec3u) {
  let shift = sorting.shift;
  let batches = batch_count();
  let end = min((id.x + 1u) * RUN, pair_count());
  var tally = vec4u();
  for (var at = id.x * RUN; at < end; at++) {
    let pair = unsorted[at];
    let digit = (pair.x >> shift) % DIGITS;
    let first = starts[digit * batches + id.x / BATCH_RUNS] + offsets[id.x * DIGITS + digit];
    sorted[first + count_in(tally, digit)] = pair;
    tally += one_of(digit);
  }
}
