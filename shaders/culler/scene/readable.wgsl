// The scene, for kernels that test it.
// #include ./layout.wgsl

// The clusters, and then the groups.
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> directory: array<u32>;
@group(0) @binding(5) var<storage> slot_boxes: array<SlotBox>;
@group(0) @binding(6) var<storage> lows: array<LowPart>;

fn slot_box(slot: u32, origin: vec3f) -> CenteredBox {
  let box = stored_box(slot);
  if !PRECISE {
    return box;
  }
  let low = low_part(slot);
  let shift = split_settled(box.center - origin);
  return CenteredBox(split_settled(shift + low), box.extents + rounding_pad(abs(shift) + abs(low)));
}

// Padded as its slots are, and as much again, so that it never disagrees with them by rounding.
fn node_box(low: vec3f, high: vec3f, origin: vec3f) -> CenteredBox {
  let bounds = Aabb(split_settled(low - origin), split_settled(high - origin));
  return padded_box(bounds, 2.0 * max(abs(bounds.min), abs(bounds.max)));
}
