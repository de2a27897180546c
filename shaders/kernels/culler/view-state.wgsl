// What one cull of a view works out. It starts cleared.
// #include ./scene.wgsl

struct Counters {
  frame: atomic<u32>,
  tested: atomic<u32>,
  invalid: atomic<u32>,
  wrong_layer: atomic<u32>,
  too_far: atomic<u32>,
  too_small: atomic<u32>,
  overflow: atomic<u32>,
  // Left out of the early draws, and those of them that the late phase brought back.
  held_back: atomic<u32>,
  late: atomic<u32>,
  survivors: atomic<u32>,
  open: atomic<u32>,
  visible: array<atomic<u32>, 8>,
}

// One buffer, as the busiest kernel has no binding to spare.
struct ViewState {
  counters: Counters,
  // First the clusters that survived step 1, in no order. With occlusion, the last frame's `seen`
  // and the open clusters follow. From the far end backward, two words for each cluster and LOD:
  // the slots that passed every early test.
  words: array<atomic<u32>>,
}

@group(0) @binding(7) var<storage, read_write> state: ViewState;

fn mask_index(cluster: u32, lod: u32) -> u32 {
  return arrayLength(&state.words) - 2u * (cluster * LODS + lod + 1u);
}
