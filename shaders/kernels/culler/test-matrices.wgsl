// Steps 1 and 2 for matrices in the caller's buffer. They may all have moved, so clusters tell
// nothing, and the fastest way is one pass over them in the order that they lie in memory.
// #include ./by-id.wgsl
// #include ./matrix-window.wgsl

struct AnyMesh {
  radius: f32,
}

@group(0) @binding(6) var<uniform> any_mesh: AnyMesh;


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
  let mesh = clusters[slot / CLUSTER_SIZE].mesh;
  let extents = meshes[mesh].extents;
  let box = world_box(matrix, meshes[mesh].center, extents);
  if extents.x < 0.0 || padded_is_outside(camera.frustum, box) {
    return vec4u();
  }
  return list_slot(camera, slot, box);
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
