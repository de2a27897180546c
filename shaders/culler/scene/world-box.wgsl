// Makes an instance's world box.
// #include ./record-window.wgsl
// #include ./writable.wgsl

// Covers a translation that is held as two f32: a cull pads for its distance from the camera.
const SPLIT_PAD = 0x1p-43f;

// The pads are those of docs/guarantee.md.
fn store_world_box(id: u32, matrix: RawMatrix) {
  let slot = slot_of(id);
  let mesh = local_box(id, mesh_in(entry_of(id)));
  let empty = mesh.extents.x < 0.0;
  let linear = mat3x3f(bitcast<vec3f>(matrix.x.xyz), bitcast<vec3f>(matrix.y.xyz), bitcast<vec3f>(matrix.z.xyz));
  let absolute = mat3x3f(abs(linear[0]), abs(linear[1]), abs(linear[2]));
  let translation = bitcast<vec3f>(matrix.w.xyz);
  let local_size = absolute * (abs(mesh.center) + mesh.extents);
  let size = local_size + abs(translation);
  let valid = !empty && columns_are_valid(matrix.x, matrix.y, matrix.z, matrix.w)
    && max(max(size.x, size.y), max(size.z, mesh.extents.x)) <= 0x1p40f;
  let local = split_settled(linear * mesh.center + translation_low(id));
  let center = select(vec3f(), split_settled(translation + local), valid);
  var pad = rounding_pad(size);
  if PRECISE {
    let low = select(vec3f(), split_settled(translation - center) + local, valid);
    lows[slot] = LowPart(low.x, low.y, low.z);
    pad = rounding_pad(local_size) + SPLIT_PAD * abs(translation);
  }
  let extents = select(vec3f(select(INVALID_EXTENT, -INVALID_EXTENT, empty)), absolute * mesh.extents + pad, valid);
  slot_boxes[slot] = SlotBox(center.x, center.y, center.z, extents.x, extents.y, extents.z);
}
