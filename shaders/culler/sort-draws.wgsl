// A sorted view's part in the radix sort. The staged ids are sorted by depth, then by bin, and
// written out. The sort is stable, so each bin keeps the order by depth, or by id if they were staged so.
// #include ./output.wgsl
// #include ../gpu/spread.wgsl

override BACK_TO_FRONT: bool = false;

// The key of an id whose mesh was added after this cull was recorded. It goes last, and is dropped.
const UNKNOWN_MESH = 0xffffffffu;

@group(0) @binding(12) var<storage, read_write> pairs: array<vec2u>;
@group(0) @binding(13) var<storage, read_write> spare: array<vec2u>;
@group(0) @binding(14) var<storage, read_write> pair_count: u32;

fn staged_id(staged: u32) -> u32 {
  return staged & ((1u << ID_BITS) - 1u);
}

// Its bin and its id.
fn binned(staged: u32) -> vec2u {
  let id = staged_id(staged);
  return vec2u(mesh_in(entry_of(id)) * LODS + (staged >> ID_BITS), id);
}

// Where a key starts among the first `count` pairs.
fn first_with(key: u32, count: u32) -> u32 {
  var first = 0u;
  for (var step = 1u << firstLeadingBit(count | 1u); step > 0u; step /= 2u) {
    first += select(0u, step, first + step <= count && pairs[first + step - 1u].x < key);
  }
  return first;
}

@compute @workgroup_size(64)
fn key_by_depth(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let view = view_params;
  let listed = listed_before(view, LODS);
  if thread.x == 0u {
    pair_count = listed;
  }
  let share = spread(listed, thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    let staged = work[view.first_listed + rank];
    let id = staged_id(staged);
    let depth = dot(split_settled(slot_box(slot_of(id), view.origin).center - view.eye), view.forward);
    let order = float_order(vec3u(bitcast<u32>(depth))).x;
    let key = bitcast<u32>(select(order, -order, BACK_TO_FRONT)) ^ SIGN_BIT;
    pairs[rank] = vec2u(select(UNKNOWN_MESH, key, mesh_in(entry_of(id)) < scene.mesh_count), staged);
  }
}

// In a packed view, it also keeps only the nearest that fit.
@compute @workgroup_size(64)
fn key_by_bin(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let view = view_params;
  var known = listed_before(view, LODS);
  for (; known > 0u && pairs[known - 1u].x == UNKNOWN_MESH;) {
    known = first_with(UNKNOWN_MESH, known - 1u);
  }
  let kept = select(known, min(known, view.max_visible), PACKED);
  if thread.x == 0u {
    pair_count = kept;
    count_undrawn(known - kept);
  }
  let share = spread(kept, thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    spare[rank] = binned(pairs[rank + select(0u, known - kept, BACK_TO_FRONT)].y);
  }
}

// In place of the two kernels above.
@compute @workgroup_size(64)
fn key_ids_by_bin(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let view = view_params;
  let listed = listed_before(view, LODS);
  if thread.x == 0u {
    pair_count = listed;
  }
  let share = spread(listed, thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    pairs[rank] = binned(work[view.first_listed + rank]);
  }
}

fn ranks_with(bin: u32, count: u32) -> IndexRange {
  return IndexRange(first_with(bin, count), first_with(bin + 1u, count));
}

@compute @workgroup_size(64)
fn write_sorted(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let view = view_params;
  let count = pair_count;
  for (var bin = thread.x; bin < scene.mesh_count * LODS; bin += groups.x * 64u) {
    write_bin(view, bin / LODS, bin % LODS, ranks_with(bin, count));
  }

  var bin = UNKNOWN_MESH;
  // The ranks that fit, and the entry of the first.
  var kept = IndexRange(0u, select(count, min(count, view.max_visible), PACKED));
  var first_entry = 0u;
  let share = spread(select(listed_before(view, LODS), count, PACKED), thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    let pair = pairs[rank];
    // A loop, as a software adapter runs both sides of a branch.
    for (; !PACKED && rank < count && pair.x != bin; bin = pair.x) {
      let ranks = ranks_with(pair.x, count);
      let range = range_of(view, pair.x / LODS);
      let drawn = min(ranks.end - ranks.first, range.end - range.first);
      kept.first = select(ranks.first, ranks.end - drawn, BACK_TO_FRONT);
      kept.end = kept.first + drawn;
      first_entry = pair.x % LODS * view.lod_stride + range.first;
    }
    let fits = rank >= kept.first && rank < kept.end;
    write_entry(view, rank, select(NO_ENTRY, first_entry + rank - kept.first, fits), pair.y);
  }
}
