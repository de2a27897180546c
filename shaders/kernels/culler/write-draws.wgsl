// Steps 3 and 4: scans the masks, then writes draw arguments and ids. No barrier is used, and no
// atomic decides a position, so the order is the same on every run.
// #include ./lists.wgsl

const ARGS_WORDS = 5u;

struct Run {
  first: u32,
  count: u32,
}

// Cluster indices, mesh by mesh.
@group(0) @binding(16) var<storage> cluster_order: array<u32>;
// Runs of that order, each within one mesh.
@group(0) @binding(17) var<storage> groups: array<Run>;
// Each mesh's run of groups.
@group(0) @binding(18) var<storage> mesh_groups: array<Run>;
// Each mesh's room in every LOD of the output.
@group(0) @binding(19) var<storage> mesh_rooms: array<Room>;
// Mesh by mesh, with LODS draws each.
@group(0) @binding(20) var<storage, read_write> args: array<u32>;

@compute @workgroup_size(64)
fn count_groups(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&groups) {
    return;
  }
  let group = groups[id.x];
  var total = 0u;
  var passed = 0u;
  for (var rank = group.first; rank < group.first + group.count; rank++) {
    let cluster = cluster_order[rank];
    let count = count_bits(listed_slots(cluster, id.y));
    if count != 0u {
      prefixes[cluster * LODS + id.y] = (id.x << PREFIX_BITS) | total;
      total += count;
    }
    if PHASE == EARLY_PHASE {
      passed += count_bits(passed_slots(cluster, id.y));
    }
  }
  group_rooms[id.x * LODS + id.y].first = total;
  if PHASE == EARLY_PHASE && passed > total {
    atomicAdd(&state.counters.held_back, passed - total);
  }
  if PHASE == LATE_PHASE && total != 0u {
    atomicAdd(&state.counters.late, total);
  }
}

@compute @workgroup_size(64)
fn write_args(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= list.mesh_count {
    return;
  }
  let run = mesh_groups[id.x];
  let room = mesh_rooms[id.x];
  var next = room.first;
  for (var group = run.first; group < run.first + run.count; group++) {
    let count = group_rooms[group * LODS + id.y].first;
    if count != 0u {
      group_rooms[group * LODS + id.y] = Room(next, room.end);
      next += count;
    }
  }
  let drawn = min(next, room.end) - room.first;
  args[(id.x * LODS + id.y) * ARGS_WORDS + 1u] = drawn;
  if drawn != 0u {
    atomicAdd(&state.counters.visible[id.y], drawn);
  }
  if next > room.end {
    atomicAdd(&state.counters.overflow, next - room.end);
  }
  if id.x + id.y == 0u {
    atomicStore(&state.counters.frame, list.frame);
    atomicStore(&state.counters.tested, list.tested);
  }
}

fn write_half(first_slot: u32, mask: u32, lane: u32, first: u32, end: u32) {
  var at = first - 1u;
  for (var left = mask & lane_slots(lane); left != 0u; left &= left - 1u) {
    at = select(first + countOneBits(mask & ~left & (left - 1u)), at + 1u, LANES == 1u);
    let id = slot_tags[first_slot + lowest_bit(left)].id;
    if at < end {
      ids[at] = id;
    }
  }
}

@compute @workgroup_size(64)
fn write_ids(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
  let count = survivor_count();
  let base = id.y * list.lod_stride;
  for (var index = id.x / LANES; index < count; index += workgroups.x * 64u / LANES) {
    let cluster = survivor(index);
    let mask = listed_slots(cluster, id.y);
    if any(mask != vec2u()) {
      let room = cluster_room(cluster, id.y);
      let first = base + room.first;
      write_half(cluster * CLUSTER_SIZE, mask.x, id.x % LANES, first, base + room.end);
      write_half(cluster * CLUSTER_SIZE + 32u, mask.y, id.x % LANES, first + countOneBits(mask.x), base + room.end);
    }
  }
}

// For reading back: the drawn ids as a bit mask. Each draw is shared among `list.lanes` threads.
@group(0) @binding(21) var<storage, read_write> drawn_bits: array<atomic<u32>>;

@compute @workgroup_size(64)
fn mark_drawn(@builtin(global_invocation_id) id: vec3u) {
  let mesh = id.x / list.lanes;
  if mesh >= list.mesh_count {
    return;
  }
  let first = id.y * list.lod_stride + mesh_rooms[mesh].first;
  let count = args[(mesh * LODS + id.y) * ARGS_WORDS + 1u];
  for (var index = id.x % list.lanes; index < count; index += list.lanes) {
    let drawn = ids[first + index];
    atomicOr(&drawn_bits[drawn / 32u], 1u << (drawn % 32u));
  }
}
