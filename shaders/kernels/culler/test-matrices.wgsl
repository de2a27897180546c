// Steps 1 and 2 for matrices in the caller's buffer. They may all have moved, so clusters tell
// nothing, and the fastest way is one pass over them in the order that they lie in memory.
// #include ./instance-test.wgsl
// #include ./matrix-window.wgsl
// #include ../lib/spread.wgsl

const NO_SLOT = 0xffffffffu;

// Encloses every mesh, so that most instances are rejected before anything else is looked up.
@group(0) @binding(6) var<uniform> any_mesh: CenteredBox;
@group(0) @binding(12) var<storage> slot_of_id: array<u32>;

fn test_matrix(camera: Camera, id: u32, matrix: RawMatrix) -> vec4u {
  let slot = slot_of_id[id];
  if slot == NO_SLOT {
    return vec4u();
  }
  let cluster = slot / CLUSTER_SIZE;
  let mesh = meshes[clusters[cluster].mesh];
  let box = world_box(matrix, mesh.center, mesh.extents);
  if mesh.extents.x < 0.0 || padded_is_outside(camera.frustum, box) {
    return vec4u();
  }
  var outcome = WRONG_LAYER;
  if ((clusters[cluster].all_layers & camera.layers) != 0u || (slot_tags[slot].layers & camera.layers) != 0u) {
    outcome = choose_outcome(camera, mesh, box, slot);
  }
  if outcome < TOO_FAR {
    atomicOr(&state.words[mask_index(cluster, outcome) + (slot / 32u) % 2u], 1u << (slot % 32u));
  }
  return tally(outcome, is_invalid(box));
}

@compute @workgroup_size(64)
fn test_matrices(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(matrix_window.count, thread.x, groups.x);
  let camera = view_camera;
  let bounds = any_mesh;
  var counts = vec4u();
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = matrix_window.first_id + index;
    let matrix = load_matrix(id);
    if !padded_is_outside(camera.frustum, world_box(matrix, bounds.center, bounds.extents)) {
      counts += test_matrix(camera, id, matrix);
    }
  }
  publish(counts);
}
