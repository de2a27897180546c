// The tests that an instance inside the frustum goes through.
// #include ./lod.wgsl
// #include ./view-state.wgsl

override HYSTERESIS: bool = false;

@group(0) @binding(0) var<uniform> view_camera: Camera;
// Four bits an id: its last LOD plus one, or zero.
@group(0) @binding(8) var<storage, read_write> lod_history: array<atomic<u32>>;

// Doing this twice gives the same LOD, so views that share a history agree in any order.
fn steady_lod(camera: Camera, mesh: MeshRecord, value: f32, id: u32) -> u32 {
  let shift = (id % 8u) * 4u;
  let stored = (atomicLoad(&lod_history[id / 8u]) >> shift) & 15u;
  // The band is round the size in pixels, of which the value is the inverse.
  let scales = select(1.0 / camera.band, camera.band.yx, mesh.by_size != 0u);
  let held = clamp(stored - 1u, lod_at(mesh, value * scales.x), lod_at(mesh, value * scales.y));
  let lod = select(held, lod_at(mesh, value), stored == 0u);
  if lod + 1u != stored {
    atomicXor(&lod_history[id / 8u], (stored ^ (lod + 1u)) << shift);
  }
  return lod;
}

fn choose_outcome(camera: Camera, mesh: MeshRecord, box: CenteredBox, slot: u32) -> u32 {
  if !MEASURES {
    return 0u;
  }
  let measures = measure(camera, mesh, box, length(box.extents), 1.0);
  var lod = lod_at(mesh, measures.lod);
  if HYSTERESIS {
    lod = steady_lod(camera, mesh, measures.lod, slot_tags[slot].id);
  }
  return select(outcome_of(camera, mesh, measures, lod), 0u, is_invalid(box));
}

// A thread's own counts, added to the view's once: invalid, wrong layer, too far, too small.
fn tally(outcome: u32, invalid: bool) -> vec4u {
  return vec4u(vec4<bool>(invalid, outcome == WRONG_LAYER, outcome == TOO_FAR, outcome == TOO_SMALL));
}

fn publish(counts: vec4u) {
  if any(counts != vec4u()) {
    atomicAdd(&state.counters.invalid, counts.x);
    atomicAdd(&state.counters.wrong_layer, counts.y);
    atomicAdd(&state.counters.too_far, counts.z);
    atomicAdd(&state.counters.too_small, counts.w);
  }
}
