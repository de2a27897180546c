// The late phase: which of the instances that passed the early tests can be seen now.
// #include ./lists.wgsl
// #include ./matrix-window.wgsl
// #include ./occlusion.wgsl

fn candidates(cluster: u32) -> vec2u {
  var slots = vec2u();
  for (var lod = 0u; lod < LODS; lod++) {
    slots |= passed_slots(cluster, lod);
  }
  return slots;
}

// A hidden cluster ends here, with one test.
@compute @workgroup_size(64)
fn open_clusters(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let projection = late_projection;
  let count = survivor_count();
  for (var index = id.x; index < count; index += groups.x * 64u) {
    let cluster = survivor(index);
    var open = any(candidates(cluster) != vec2u());
    if open && !BY_ID {
      open = !is_occluded(projection, cluster_box(clusters[cluster].min, clusters[cluster].max, projection.origin));
    }
    if open {
      atomicStore(&state.words[open_index(atomicAdd(&state.counters.open, 1u))], cluster);
    }
  }
  if id.x == 0u {
    atomicStore(&seen[0], 1u);
  }
}

// A lane's candidates in an open cluster.
struct Work {
  cluster: u32,
  slots: vec2u,
}

fn work_at(index: u32, lane: u32) -> Work {
  let cluster = atomicLoad(&state.words[open_index(index)]);
  return Work(cluster, candidates(cluster) & vec2u(lane_slots(lane)));
}

// The first slot of a mask that is not empty, as a mask.
fn first_of(slots: vec2u) -> vec2u {
  let lowest = slots & (~slots + 1u);
  return vec2u(lowest.x, select(0u, lowest.y, slots.x == 0u));
}

fn slot_of(cluster: u32, single: vec2u) -> u32 {
  return cluster * CLUSTER_SIZE + lowest_bit(single.x | single.y) + select(0u, 32u, single.x == 0u);
}

fn mark_seen(cluster: u32, slots: vec2u) {
  atomicOr(&seen[seen_index(cluster)], slots.x);
  atomicOr(&seen[seen_index(cluster) + 1u], slots.y);
}

@compute @workgroup_size(64)
fn see_slots(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let projection = late_projection;
  let count = atomicLoad(&state.counters.open);
  for (var index = id.x / LANES; index < count; index += groups.x * 64u / LANES) {
    let work = work_at(index, id.x % LANES);
    var visible = vec2u();
    for (var left = work.slots; any(left != vec2u()); left ^= first_of(left)) {
      let box = slot_box(slot_of(work.cluster, first_of(left)), projection.origin);
      visible |= select(first_of(left), vec2u(), is_occluded(projection, box));
    }
    mark_seen(work.cluster, visible);
  }
}

// The same for matrices in the caller's buffer.
@compute @workgroup_size(64)
fn see_matrices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let window = matrix_window;
  let projection = late_projection;
  let count = atomicLoad(&state.counters.open);
  for (var index = id.x / LANES; index < count; index += groups.x * 64u / LANES) {
    let work = work_at(index, id.x % LANES);
    let mesh = meshes[clusters[work.cluster].mesh];
    var visible = vec2u();
    for (var left = work.slots; any(left != vec2u()); left ^= first_of(left)) {
      let instance = slot_tags[slot_of(work.cluster, first_of(left))].id;
      if is_in_window(window, instance) && !is_occluded(projection, world_box(load_matrix(window, instance), mesh.center, mesh.extents)) {
        visible |= first_of(left);
      }
    }
    mark_seen(work.cluster, visible);
  }
}
