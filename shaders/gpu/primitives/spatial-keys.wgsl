// Gives each point its place on a Hilbert curve, after Hamilton, "Compact Hilbert Indices", 2006.
// Unlike a Morton curve it never jumps, so every run of the order is compact. The grid comes from
// the quantiles of a sample, so that far outliers and clumps cannot flatten it.
// #include ../sort-points.wgsl
// #include ../spread.wgsl

const SAMPLES = 512u;
const GAPS = 32u;
// A gap between quantiles counts for at most this many typical ones.
const WIDEST_GAP = 8.0;
const GRID_BITS = 22u;
// An odd multiplier and its inverse, which shuffle indices and bring them back.
const SHUFFLE = 0x9e3779b1u;
const UNSHUFFLE = 0x0e8b2f51u;

struct KeyLayout {
  count: u32,
  bits: u32,
}

// It starts cleared.
struct Grid {
  // For each sample, the greatest shuffled index plus one that hashes to it.
  picks: array<atomic<u32>, 512>,
  // Axis by axis, the samples' coordinates in ascending order.
  ascending: array<f32, 1536>,
  // Axis by axis, 33 quantiles: where each is, and the cell that it maps to.
  knots: array<vec2f, 99>,
  found: u32,
}

@group(1) @binding(0) var<uniform> keys: KeyLayout;
@group(0) @binding(0) var<storage, read_write> grid: Grid;

fn bucket_of(index: u32) -> u32 {
  let mixed = (index ^ (index >> 15u)) * 0x85ebca6bu;
  return ((mixed ^ (mixed >> 13u)) * 0xc2b2ae35u) >> 23u;
}

// A maximum does not depend on the order of the threads, and finds points however few they are.
@compute @workgroup_size(64)
fn pick_samples(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(keys.count, id.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let bucket = bucket_of(index);
    let pick = (index + 1u) * SHUFFLE;
    if pick > atomicLoad(&grid.picks[bucket]) && points[index].w != POINT_ABSENT {
      atomicMax(&grid.picks[bucket], pick);
    }
  }
}

fn picked_point(pick: u32) -> vec3f {
  return points[max(pick * UNSHUFFLE, 1u) - 1u].xyz;
}

@compute @workgroup_size(64)
fn rank_samples(@builtin(global_invocation_id) id: vec3u) {
  let pick = atomicLoad(&grid.picks[id.x]);
  if pick == 0u {
    return;
  }
  let own = picked_point(pick);
  var rank = vec3u();
  var found = 0u;
  for (var other = 0u; other < SAMPLES; other++) {
    let other_pick = atomicLoad(&grid.picks[other]);
    let point = picked_point(other_pick);
    let used = u32(other_pick != 0u);
    rank += used * vec3u(select(point < own, point <= own, other < id.x));
    found += used;
  }
  grid.ascending[rank.x] = own.x;
  grid.ascending[SAMPLES + rank.y] = own.y;
  grid.ascending[2u * SAMPLES + rank.z] = own.z;
  if rank.x == 0u {
    grid.found = found;
  }
}

fn quantile(knot: u32) -> vec3f {
  let at = knot * (max(grid.found, 1u) - 1u) / GAPS;
  return vec3f(grid.ascending[at], grid.ascending[SAMPLES + at], grid.ascending[2u * SAMPLES + at]);
}

// The outermost knots lie beyond the sample, as some points do.
fn knot_at(knot: u32) -> vec3f {
  let inner = quantile(clamp(knot, 1u, GAPS - 1u));
  return inner + 1.5 * (quantile(knot) - inner);
}

fn gap_after(knot: u32) -> vec3f {
  return knot_at(knot + 1u) - knot_at(knot);
}

fn greatest(v: vec3f) -> f32 {
  return max(max(v.x, v.y), v.z);
}

var<workgroup> gaps: array<vec3f, 32>;
var<workgroup> median_gap: array<f32, 3>;

// All axes share one scale, so that cells are cubes wherever the points are spread evenly.
@compute @workgroup_size(32)
fn lay_grid(@builtin(local_invocation_index) knot: u32) {
  let own = gap_after(knot);
  gaps[knot] = own;
  workgroupBarrier();
  var rank = vec3u();
  for (var other = 0u; other < GAPS; other++) {
    rank += vec3u(select(gaps[other] < own, gaps[other] <= own, other < knot));
  }
  for (var axis = 0u; axis < 3u; axis++) {
    if rank[axis] == GAPS / 2u {
      median_gap[axis] = own[axis];
    }
  }
  workgroupBarrier();

  let typical = greatest(vec3f(median_gap[0], median_gap[1], median_gap[2]));
  let widest = vec3f(select(0x1p60f, WIDEST_GAP * typical, typical > 0.0));
  var before = vec3f();
  var total = vec3f();
  for (var other = 0u; other < GAPS; other++) {
    total += min(gaps[other], widest);
    before = select(before, total, other < knot);
  }
  let scale = f32((1u << GRID_BITS) - 1u) / max(greatest(total), 0x1p-60f);
  // A quarter of the cells go by rank alone, which leaves some for the tightest clump.
  let cell = mix(before, total * f32(knot) / f32(GAPS), 0.25) * scale;
  for (var axis = 0u; axis < 3u; axis++) {
    grid.knots[axis * (GAPS + 1u) + knot] = vec2f(knot_at(knot)[axis], cell[axis]);
    if knot == 0u {
      grid.knots[axis * (GAPS + 1u) + GAPS] = vec2f(knot_at(GAPS)[axis], total[axis] * scale);
    }
  }
}

fn cell_along(axis: u32, value: f32) -> u32 {
  var knot = axis * (GAPS + 1u);
  for (var step = GAPS / 2u; step > 0u; step /= 2u) {
    knot += select(0u, step, grid.knots[knot + step].x <= value);
  }
  let low = grid.knots[knot];
  let high = grid.knots[knot + 1u];
  return u32(mix(low.y, high.y, saturate((value - low.x) / max(high.x - low.x, 0x1p-60f))));
}

// The parts of `v`, from the longest axis to the shortest.
fn by_length(v: vec3u, lengths: vec3u) -> vec3u {
  let swap = lengths.y > lengths.x;
  let first = select(v.xy, v.yx, swap);
  let sizes = select(lengths.xy, lengths.yx, swap);
  return select(select(vec3u(first, v.z), vec3u(first.x, v.z, first.y), lengths.z > sizes.y), vec3u(v.z, first), lengths.z > sizes.x);
}

// A level divides only the axes that are long enough, so a flat world gets a flat curve.
fn hilbert_index(cell: vec3u, lengths: vec3u, bits: u32) -> u32 {
  var index = 0u;
  var left = bits;
  var corner = 0u;
  var direction = 0u;
  for (var level = GRID_BITS; level > 0u && left > 0u; level--) {
    let axes = 1u + u32((lengths.y >> (level - 1u)) != 0u) + u32((lengths.z >> (level - 1u)) != 0u);
    let all_axes = (1u << axes) - 1u;
    let sides = (cell >> vec3u(level - 1u)) & vec3u(1u);
    let turn = select(direction + 1u, 0u, direction + 1u == axes);
    let mirrored = ((sides.x | (sides.y << 1u) | (sides.z << 2u)) ^ corner) & all_axes;
    let gray = ((mirrored >> turn) | (mirrored << (axes - turn))) & all_axes;
    let child = gray ^ (gray >> 1u) ^ (gray >> 2u);
    // Where the curve enters each child, and the axis along which it leaves: a hex digit each.
    let entry = (0x56633000u >> (4u * child)) & 7u;
    let exit = select((0x01122110u >> (4u * child)) & 3u, 0u, child == all_axes);
    corner ^= ((entry << turn) | (entry >> (axes - turn))) & all_axes;
    direction = turn + exit - select(0u, axes, turn + exit >= axes);
    let taken = min(axes, left);
    index = (index << taken) | (child >> (axes - taken));
    left -= taken;
  }
  return index << left;
}

@compute @workgroup_size(64)
fn make_keys(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let bits = keys.bits;
  let lengths = vec3u(vec3f(grid.knots[GAPS].y, grid.knots[2u * GAPS + 1u].y, grid.knots[3u * GAPS + 2u].y));
  let share = spread(keys.count, id.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let point = points[index];
    let cell = vec3u(cell_along(0u, point.x), cell_along(1u, point.y), cell_along(2u, point.z));
    let along = hilbert_index(by_length(cell, lengths), by_length(lengths, lengths), bits - 1u);
    let key = along | (u32(point.w == POINT_MOVING) << (bits - 1u));
    pairs[index] = vec2u(select(key, 0xffffffffu, point.w == POINT_ABSENT), index);
  }
}
