// Steps 1 and 2 for matrices in the caller's buffer. They may all have moved, so clusters tell
// nothing, and the fastest way is one pass over them in the order that they lie in memory.
// #include ./instance-test.wgsl
// #include ./matrix-window.wgsl
// #include ../lib/spread.wgsl

const NO_SLOT = 0xffffffffu;

struct AnyMesh {
  radius: f32,
}

@group(0) @binding(6) var<uniform> any_mesh: AnyMesh;
@group(0) @binding(12) var<storage> slot_of_id: array<u32>;

// Rejects most instances by a sphere that holds any mesh, before anything else is looked up.
fn is_far_outside(f: Planes, matrix: RawMatrix, mesh_radius: f32) -> bool {
  let x = bitcast<vec3f>(matrix.x.xyz);
  let y = bitcast<vec3f>(matrix.y.xyz);
  let z = bitcast<vec3f>(matrix.z.xyz);
  let at = bitcast<vec3f>(matrix.w.xyz);
  // The Frobenius norm bounds any stretch. The floor covers squares that are flushed to zero.
  let reach = (sqrt(dot(x, x) + dot(y, y) + dot(z, z)) + 0x1p-60f) * mesh_radius;
  let size = reach + abs(at.x) + abs(at.y) + abs(at.z);
  let depth = min(plane_signed_distance(f.near, at), plane_signed_distance(f.far, at));
  let across = min(plane_signed_distance(f.left, at), plane_signed_distance(f.right, at));
  let upward = min(plane_signed_distance(f.top, at), plane_signed_distance(f.bottom, at));
  let outside = min(depth, min(across, upward)) + reach + size * 0x1p-16f + PLANE_ABSOLUTE_PAD < 0.0;
  return outside & (max(size, mesh_radius) <= 0x1p40f) & columns_are_valid(matrix.x, matrix.y, matrix.z, matrix.w);
}

fn test_matrix(camera: Camera, id: u32, matrix: RawMatrix) -> vec4u {
  let slot = slot_of_id[id];
  if slot == NO_SLOT {
    return vec4u();
  }
  let cluster = slot / CLUSTER_SIZE;
  let mesh_index = clusters[cluster].mesh;
  var mesh: MeshRecord;
  if MEASURES {
    mesh = meshes[mesh_index];
  } else {
    mesh.center = meshes[mesh_index].center;
    mesh.extents = meshes[mesh_index].extents;
  }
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
  // Copied once, or software adapters fetch them again for every instance.
  let window = matrix_window;
  let camera = view_camera;
  let mesh_radius = any_mesh.radius;
  let share = spread(window.count, thread.x, groups.x);
  // A thread has up to 32 instances. Sifting them first keeps its neighbours from idling while it
  // does the full test of one.
  var near = 0u;
  var bit = 1u;
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    near |= select(bit, 0u, is_far_outside(camera.frustum, load_matrix(window, window.first_id + index), mesh_radius));
    bit <<= 1u;
  }
  var counts = vec4u();
  for (; near != 0u; near &= near - 1u) {
    let id = window.first_id + share.first + lowest_bit(near) * SPREAD_STEP;
    counts += test_matrix(camera, id, load_matrix(window, id));
  }
  publish(counts);
}
