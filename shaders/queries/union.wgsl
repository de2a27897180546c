// The union of all usable boxes: threads reduce their shares, then shares of those, down to one.
// #include ./box-source.wgsl
// #include ./box-output.wgsl
// #include ../gpu/spread.wgsl

// Also writes what narrowing the corners to f32 lost, instead of rounding them outward.
override KEEP_LOW_PARTS: bool = false;

// Both corners as maxima: the lower one is negated.
struct Extremes {
  lower: WorldPosition,
  upper: WorldPosition,
}

struct Reduction {
  source: u32,
  count: u32,
  destination: u32,
}

@group(1) @binding(6) var<uniform> reduction: Reduction;
@group(0) @binding(7) var<storage, read_write> partials: array<Extremes>;

const NOTHING = WorldPosition(vec3f(-1e38), vec3f(0.0));

fn split_max(a: WorldPosition, b: WorldPosition) -> WorldPosition {
  let second = (b.high > a.high) | ((b.high == a.high) & (b.low > a.low));
  return WorldPosition(select(a.high, b.high, second), select(a.low, b.low, second));
}

fn merge(a: Extremes, b: Extremes) -> Extremes {
  return Extremes(split_max(a.lower, b.lower), split_max(a.upper, b.upper));
}

fn box_extremes(box: StoredBox) -> Extremes {
  if FORM == FORM_MIN_MAX {
    return Extremes(WorldPosition(-box.local.min, vec3f()), WorldPosition(box.local.max, vec3f()));
  }
  return Extremes(split_sum(-box.anchor, -box.local.min), split_sum(box.anchor, box.local.max));
}

@compute @workgroup_size(64)
fn reduce_boxes(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(window.count, id.x, groups.x);
  var extremes = Extremes(NOTHING, NOTHING);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let box = load_box(index);
    if box.usable {
      extremes = merge(extremes, box_extremes(box));
    }
  }
  partials[reduction.destination + id.x] = extremes;
}

fn merge_partials(share: Share, step: u32) -> Extremes {
  var extremes = Extremes(NOTHING, NOTHING);
  for (var index = share.first; index < share.end; index += step) {
    extremes = merge(extremes, partials[reduction.source + index]);
  }
  return extremes;
}

@compute @workgroup_size(64)
fn reduce_partials(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  partials[reduction.destination + id.x] = merge_partials(spread(reduction.count, id.x, groups.x), SPREAD_STEP);
}

@compute @workgroup_size(1)
fn write_union(@builtin(global_invocation_id) id: vec3u) {
  let total = merge_partials(Share(0u, reduction.count), 1u);
  let found = total.upper.high.x > NOTHING.high.x;
  if KEEP_LOW_PARTS {
    store_box(2u * id.y, -total.lower.high, total.upper.high, found, true);
    store_corners(2u * id.y + 1u, bitcast<vec3u>(-total.lower.low), bitcast<vec3u>(total.upper.low));
  } else {
    store_box(id.y, -split_round_up(total.lower), split_round_up(total.upper), found, true);
  }
}
