// The scene's part in a sort: its positions go in, and each id's slot comes out.
// #include ./record-window.wgsl
// #include ./writable.wgsl
// #include ../../gpu/sort-points.wgsl

struct Ordering {
  count: u32,
  // How many pairs are in spatial order already.
  sorted: u32,
}

@group(1) @binding(0) var<uniform> ordering: Ordering;
// For each mesh, how many instances the meshes before it have.
@group(1) @binding(1) var<storage> mesh_ranks: array<u32>;
// A bit for each id that moves often.
@group(0) @binding(8) var<storage, read_write> movers: array<u32>;

fn point_of(id: u32, matrix: RawMatrix) -> vec4f {
  let entry = entry_of(id);
  // An unused id has no mesh to read.
  if entry == 0u || entry >= DRIVEN {
    return NO_POINT;
  }
  let linear = mat3x3f(bitcast<vec3f>(matrix.x.xyz), bitcast<vec3f>(matrix.y.xyz), bitcast<vec3f>(matrix.z.xyz));
  let center = linear * local_box(id, mesh_in(entry)).center + bitcast<vec3f>(matrix.w.xyz);
  let placed = columns_are_valid(matrix.x, matrix.y, matrix.z, matrix.w) && all(abs(center) <= vec3f(0x1p40f));
  let moving = ((movers[id / 32u] >> (id % 32u)) & 1u) != 0u;
  return select(NO_POINT, vec4f(center, select(POINT_STILL, POINT_MOVING, moving)), placed);
}

@compute @workgroup_size(64)
fn locate_instances(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let window = record_window;
  let share = spread(window.count, thread.x, groups.x);
  for (var id = window.first_id + share.first; id < window.first_id + share.end; id += SPREAD_STEP) {
    points[id] = point_of(id, load_matrix(window, id));
  }
}

// Meshes are read last, so edits made while the sort was under way are not lost. Unused ids go last.
@compute @workgroup_size(64)
fn key_by_mesh(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(ordering.count, thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    let id = select(rank, pairs[rank].y, rank < ordering.sorted);
    pairs[rank] = vec2u(min(mesh_in(entry_of(id)), scene.mesh_count), id);
  }
}

@compute @workgroup_size(64)
fn assign_slots(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(ordering.count, thread.x, groups.x);
  for (var rank = share.first; rank < share.end; rank += SPREAD_STEP) {
    let pair = pairs[rank];
    if pair.x < scene.mesh_count {
      directory[scene.first_slot + pair.y] = mesh_slots[pair.x].first + rank - mesh_ranks[pair.x] + 1u;
    }
  }
}
