// One pass of a stable radix sort, on four bits of the keys. A thread takes a run of 64 pairs, and
// a workgroup a tile of 64 runs. With two barriers a tile, it suits software adapters as well as GPUs.

const RUN = 64u;
const TILE_RUNS = 64u;
const DIGITS = 16u;

@group(1) @binding(0) var<uniform> key_shift: u32;
// A kernel may have written it. Threads past it have nothing to do.
@group(1) @binding(1) var<uniform> pair_count: u32;
// A key and a value each.
@group(0) @binding(0) var<storage, read_write> unsorted: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> sorted: array<vec2u>;
// For each run and digit: how often it occurs in the tile's earlier runs.
@group(0) @binding(3) var<storage, read_write> offsets: array<u32>;
// A zero, then digit by digit each tile's count. The scan makes them starts.
@group(0) @binding(4) var<storage, read_write> starts: array<u32>;

// For each run, a byte a digit: how often it occurs.
var<workgroup> tallies: array<vec4u, 64>;

fn tile_count() -> u32 {
  return (pair_count + RUN * TILE_RUNS - 1u) / (RUN * TILE_RUNS);
}

fn one_of(digit: u32) -> vec4u {
  return select(vec4u(), vec4u(1u << (digit % 4u * 8u)), vec4u(0u, 1u, 2u, 3u) == vec4u(digit / 4u));
}

fn count_in(tally: vec4u, digit: u32) -> u32 {
  let pair = select(tally.xy, tally.zw, digit >= 8u);
  return (select(pair.x, pair.y, (digit & 4u) != 0u) >> (digit % 4u * 8u)) & 255u;
}

fn count_tile(tile: u32, tiles: u32, lane: u32) {
  let shift = key_shift;
  let first = (tile * TILE_RUNS + lane) * RUN;
  let end = min(first + RUN, pair_count);
  var tally = vec4u();
  for (var at = first; at < end; at++) {
    tally += one_of((unsorted[at].x >> shift) % DIGITS);
  }
  tallies[lane] = tally;
  workgroupBarrier();

  // A thread for each digit.
  var total = 0u;
  for (var run = select(TILE_RUNS, 0u, lane < DIGITS); run < TILE_RUNS; run++) {
    offsets[(tile * TILE_RUNS + run) * DIGITS + lane] = total;
    total += count_in(tallies[run], lane);
  }
  if lane < DIGITS {
    starts[1u + lane * tiles + tile] = total;
  }
}

@compute @workgroup_size(64)
fn count_digits(@builtin(workgroup_id) own: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tiles = tile_count();
  for (var tile = own.x; tile < tiles; tile += groups.x) {
    count_tile(tile, tiles, lane);
    workgroupBarrier();
  }
  if own.x + lane == 0u {
    starts[0] = 0u;
  }
}

@compute @workgroup_size(64)
fn place_pairs(@builtin(global_invocation_id) id: vec3u) {
  let shift = key_shift;
  let tiles = tile_count();
  let end = min((id.x + 1u) * RUN, pair_count);
  var tally = vec4u();
  for (var at = id.x * RUN; at < end; at++) {
    let pair = unsorted[at];
    let digit = (pair.x >> shift) % DIGITS;
    let first = starts[digit * tiles + id.x / TILE_RUNS] + offsets[id.x * DIGITS + digit];
    sorted[first + count_in(tally, digit)] = pair;
    tally += one_of(digit);
  }
}
