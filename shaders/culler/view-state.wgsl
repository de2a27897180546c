// What the steps of one view's cull share.
// #include ./scene/readable.wgsl

// The most LODs that a mesh has.
override LODS: u32 = 1u;

// A staged id has its LOD above these.
const ID_BITS = 24u;
// A listed slot did not fit its range.
const NO_ENTRY = 0xffffffffu;

// A CasterVolume with its planes named, as some drivers misread an array in a uniform.
struct CasterPlanes {
  first: Planes,
  second: Planes,
}

// Everything in it is measured from the origin.
struct ViewParams {
  frustum: Planes,
  origin: vec3f,
  layers: u32,
  eye: vec3f,
  // A sphere is radius * pixel_scale pixels wide, divided by its distance under perspective.
  pixel_scale: f32,
  lod_eye: vec3f,
  lod_pixel_scale: f32,
  perspective: u32,
  lod_perspective: u32,
  max_distance: f32,
  max_inverse_size: f32,
  // One plus the hysteresis, and one minus it.
  band: vec2f,
  lod_scale: f32,
  // How far vertices may lie outside their box: for this view, and for the one that chooses LODs.
  margin: f32,
  lod_margin: f32,
  // With occlusion: leaves nothing for the late phase, whatever the history.
  draws_all_early: u32,
  frame: u32,
  tested: u32,
  // The entries of one LOD in the output.
  lod_stride: u32,
  max_visible: u32,
  // If not zero, each mesh's range starts this far after the last.
  range_step: u32,
  // Where the parts of `work` are.
  totals_stride: u32,
  first_mask: u32,
  // A word for each listed slot, by rank: its id while it is staged, and its entry for a gather.
  first_listed: u32,
  is_sorted: u32,
  // The direction of the view.
  forward: vec3f,
  // With occlusion: leaves nothing for the early phase, once a late one has run.
  draws_all_late: u32,
  // Where the parts of `state.history` are.
  history_words: u32,
  first_run: u32,
  // With occlusion: keeps what the last late phase saw, and has none of its own.
  is_frozen: u32,
  has_receivers: u32,
  // It must be last: without receivers it is not uploaded. Read it from `view_params`, so that other
  // views never fetch it.
  casters: CasterPlanes,
}

// No command clears these. The test zeroes what the write adds to, and the write takes `pending`.
struct Counters {
  frame: u32,
  tested: u32,
  too_far: u32,
  too_small: u32,
  wrong_layer: u32,
  // Left out of the early draws, and those of them that the late phase brought back.
  held_back: u32,
  invalid: u32,
  late: atomic<u32>,
  overflow: atomic<u32>,
  // 1 if a late phase has followed the last cull, and 2 if that was frozen and has kept what one saw.
  late_ran: u32,
  visible: array<atomic<u32>, 8>,
  pending: array<atomic<u32>, 5>,
  // Whether this frame follows what the last one saw.
  has_history: u32,
  meshlets_outside: atomic<u32>,
  meshlets_facing_away: atomic<u32>,
  // As for instances.
  meshlets_held_back: atomic<u32>,
  meshlets_late: atomic<u32>,
  meshlets_visible: atomic<u32>,
  meshlets_overflow: atomic<u32>,
}

struct ViewState {
  counters: Counters,
  // With occlusion, two words for each 32 ids: those that the early phase draws, and those that the
  // late phase saw. They go by id, so that they outlast a sort. See id-order.wgsl for what follows them.
  history: array<atomic<u32>>,
}

@group(1) @binding(0) var<uniform> view_params: ViewParams;
@group(0) @binding(7) var<storage, read_write> state: ViewState;
// Working memory: the totals, the masks, the listed slots, and in a late phase the pyramid.
@group(0) @binding(8) var<storage, read_write> work: array<u32>;

// How many slots a group lists in a LOD, and after the scan those of the groups before it too.
fn total_index(view: ViewParams, lod: u32, group: u32) -> u32 {
  return lod * view.totals_stride + group;
}

// Two words for each 32 slots: the listed ones, and how many precede them in the group. They are
// not written for a group that is outside.
fn mask_index(view: ViewParams, lod: u32, word: u32) -> u32 {
  return view.first_mask + 2u * (word * LODS + lod);
}
