// One pass of a stable radix sort, on eight bits of the keys. The pairs are cut into tiles, so few that
// each sums the others' counts itself, with no scan between. A workgroup takes a tile together, 64 pairs
// in a round. On software adapters, where barriers and atomics are slow, a thread takes one alone.
// #include ./scan-lanes.wgsl

const TILE_LANES = 64u;
const DIGITS = 256u;

@group(1) @binding(0) var<uniform> key_shift: u32;
// A kernel may have written it. Tiles past it have nothing to do.
@group(1) @binding(1) var<uniform> pair_count: u32;
// A key and a value each.
@group(0) @binding(0) var<storage, read_write> unsorted: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> sorted: array<vec2u>;
// Tile by tile, how often each digit occurs. A lane looks after four digits.
@group(0) @binding(2) var<storage, read_write> tile_counts: array<vec4u>;

var<workgroup> tallies: array<atomic<u32>, DIGITS>;
// Where the tile's next pair with each digit goes.
var<workgroup> places: array<u32, DIGITS>;
// For each digit, a bit for each lane that holds it in this round.
var<workgroup> holders: array<atomic<u32>, 512>;
// FXC refuses a loop round a barrier if its bound also bounds a loop in varying flow.
var<workgroup> shared_end: u32;

// A tile's rounds and the number of tiles are both loops, so both grow as the root of the count.
fn tile_length(most_tiles: u32) -> u32 {
  let balanced = 8u << (firstLeadingBit((pair_count / 2u) | TILE_LANES) / 2u);
  let fitting = (pair_count / (most_tiles * TILE_LANES) + 1u) * TILE_LANES;
  return max(balanced, fitting);
}

@compute @workgroup_size(64)
fn count_together(@builtin(workgroup_id) tile: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
  let size = tile_length(groups.x);
  let first = tile.x * size;
  if first >= pair_count {
    return;
  }
  for (var part = 0u; part < 4u; part++) {
    atomicStore(&tallies[4u * lane + part], 0u);
  }
  workgroupBarrier();

  let shift = key_shift;
  let end = min(first + size, pair_count);
  for (var at = first + lane; at < end; at += TILE_LANES) {
    atomicAdd(&tallies[(unsorted[at].x >> shift) % DIGITS], 1u);
  }
  workgroupBarrier();

  let own = 4u * lane;
  tile_counts[tile.x * TILE_LANES + lane] = vec4u(
    atomicLoad(&tallies[own]),
    atomicLoad(&tallies[own + 1u]),
    atomicLoad(&tallies[own + 2u]),
    atomicLoad(&tallies[own + 3u]),
  );
}

// Of four digits: how often they occur in all tiles, and in those before one.
struct DigitCounts {
  total: vec4u,
  earlier: vec4u,
}

fn sum_counts(tile: u32, size: u32, four: u32) -> DigitCounts {
  var sums = DigitCounts();
  for (var other = 0u; other * size < pair_count; other++) {
    let counts = tile_counts[other * TILE_LANES + four];
    sums.total += counts;
    sums.earlier += select(vec4u(), counts, other < tile);
  }
  return sums;
}

// A tile's pairs go after all with a lower digit, and after those of earlier tiles with the same.
fn begin_tile(tile: u32, size: u32, lane: u32) {
  let sums = sum_counts(tile, size, lane);
  var lower = total_before(lane, dot(sums.total, vec4u(1u)));
  for (var part = 0u; part < 4u; part++) {
    let digit = 4u * lane + part;
    places[digit] = lower + sums.earlier[part];
    lower += sums.total[part];
    atomicStore(&holders[2u * digit], 0u);
    atomicStore(&holders[2u * digit + 1u], 0u);
  }
}

@compute @workgroup_size(64)
fn place_together(@builtin(workgroup_id) tile: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
  let size = tile_length(groups.x);
  let first = tile.x * size;
  if first >= pair_count {
    return;
  }
  begin_tile(tile.x, size, lane);
  if lane == 0u {
    shared_end = min(first + size, pair_count);
  }
  let end = workgroupUniformLoad(&shared_end);

  let shift = key_shift;
  let bit = 1u << (lane % 32u);
  let lanes_before = select(vec2u(bit - 1u, 0u), vec2u(0xffffffffu, bit - 1u), lane >= 32u);
  for (var start = first; start < end; start += TILE_LANES) {
    let pair = unsorted[min(start + lane, end - 1u)];
    let digit = (pair.x >> shift) % DIGITS;
    let own = 2u * digit + lane / 32u;
    atomicOr(&holders[own], bit);
    workgroupBarrier();

    let alike = vec2u(atomicLoad(&holders[2u * digit]), atomicLoad(&holders[2u * digit + 1u]));
    let before = countOneBits(alike & lanes_before);
    let place = places[digit] + before.x + before.y;
    // Lanes past the end come last, so they move no other's place.
    if start + lane < end {
      sorted[place] = pair;
    }
    workgroupBarrier();

    // Only its own bit, as other lanes may be in the next round already.
    atomicAnd(&holders[own], ~bit);
    let is_last = all((alike & ~lanes_before) == select(vec2u(bit, 0u), vec2u(0u, bit), lane >= 32u));
    if is_last {
      places[digit] = place + 1u;
    }
  }
}

@compute @workgroup_size(8)
fn count_alone(@builtin(global_invocation_id) tile: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let size = tile_length(groups.x * 8u);
  let first = tile.x * size;
  let end = min(first + size, pair_count);
  let shift = key_shift;
  var counts: array<u32, DIGITS>;
  for (var at = first; at < end; at++) {
    counts[(unsorted[at].x >> shift) % DIGITS]++;
  }
  for (var digit = select(DIGITS, 0u, first < end); digit < DIGITS; digit += 4u) {
    tile_counts[tile.x * TILE_LANES + digit / 4u] = vec4u(counts[digit], counts[digit + 1u], counts[digit + 2u], counts[digit + 3u]);
  }
}

@compute @workgroup_size(8)
fn place_alone(@builtin(global_invocation_id) tile: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let size = tile_length(groups.x * 8u);
  let first = tile.x * size;
  let end = min(first + size, pair_count);
  let shift = key_shift;
  var next: array<u32, DIGITS>;
  var lower = 0u;
  for (var digit = select(DIGITS, 0u, first < end); digit < DIGITS; digit += 4u) {
    let sums = sum_counts(tile.x, size, digit / 4u);
    for (var part = 0u; part < 4u; part++) {
      next[digit + part] = lower + sums.earlier[part];
      lower += sums.total[part];
    }
  }
  for (var at = first; at < end; at++) {
    let pair = unsorted[at];
    let digit = (pair.x >> shift) % DIGITS;
    sorted[next[digit]] = pair;
    next[digit]++;
  }
}
