// Steps 1 and 2 for many meshes of few instances. Each cluster then spans the scene and is mostly
// holes, so one pass over densely stored boxes is faster.
// #include ./by-id.wgsl

@compute @workgroup_size(64)
fn test_boxes(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let camera = view_camera;
  let share = spread(min(arrayLength(&slot_of_id), arrayLength(&slot_boxes)), thread.x, groups.x);
  // A thread has up to 32 instances, and sifts them first as test-matrices.wgsl does.
  var touching = 0u;
  var bit = 1u;
  for (var id = share.first; id < share.end; id += SPREAD_STEP) {
    touching |= select(bit, 0u, padded_is_outside(camera.frustum, stored_box(id, camera.origin)));
    bit <<= 1u;
  }
  var counts = vec4u();
  for (; touching != 0u; touching &= touching - 1u) {
    let id = share.first + lowest_bit(touching) * SPREAD_STEP;
    let slot = slot_of_id[id];
    let box = stored_box(id, camera.origin);
    if slot != NO_SLOT && box.extents.x >= 0.0 {
      counts += list_slot(camera, slot, box);
    }
  }
  publish(counts);
}
