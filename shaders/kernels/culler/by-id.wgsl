// For the passes that go through instances by id, where clusters would tell nothing.
// #include ./instance-test.wgsl
// #include ../lib/spread.wgsl

const NO_SLOT = 0xffffffffu;

@group(0) @binding(12) var<storage> slot_of_id: array<u32>;

// Finishes the tests of an instance in the frustum, and sets its bit if it passes.
fn list_slot(camera: Camera, slot: u32, box: CenteredBox) -> vec4u {
  let cluster = slot / CLUSTER_SIZE;
  var mesh: MeshRecord;
  if MEASURES {
    mesh = meshes[clusters[cluster].mesh];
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
