// What becomes of a group, a cluster or a slot. The includer defines `LATE` and `is_hidden`.
// #include ./lod.wgsl

override HYSTERESIS: bool = false;
override OCCLUSION: bool = false;
// In a late phase of meshlets: an instance that was drawn early may have some that were not.
override LISTS_EARLY_AGAIN: bool = false;

// Four bits an id: its last LOD plus one, or zero.
@group(0) @binding(9) var<storage, read_write> lod_history: array<atomic<u32>>;

// A thread's own counts: too far, too small, wrong layer and held back; and the invalid.
var<private> rejected: vec4u;
var<private> invalid_count: u32;

fn tally(outcome: u32, count: u32) {
  rejected += select(vec4u(), vec4u(count), vec4u(outcome) == vec4u(TOO_FAR, TOO_SMALL, WRONG_LAYER, HELD_BACK));
}

// Only for a view with receivers.
fn caster_span(box: CenteredBox) -> vec2f {
  return min(frustum_span(view_params.casters.first, box), frustum_span(view_params.casters.second, box));
}

// As `frustum_span`, for all the planes of the view.
fn view_span(view: ViewParams, box: CenteredBox) -> vec2f {
  let span = frustum_span(view.frustum, box);
  if view.has_receivers == 0u {
    return span;
  }
  return min(span, caster_span(box));
}

fn node_is_outside(view: ViewParams, index: u32) -> bool {
  let low = nodes[index].min;
  let high = nodes[index].max;
  return low.x >= high.x || view_span(view, node_box(low, high, view.origin)).x < 0.0;
}

// The LOD or the reason that all instances of a cluster inside the frustum share, if there is one.
fn classify_inside(view: ViewParams, cluster: Node, box: CenteredBox) -> u32 {
  if ((cluster.all_layers & view.layers) == 0u) {
    return select(UNDECIDED, WRONG_LAYER, (cluster.some_layers & view.layers) == 0u);
  }
  if !MEASURES {
    return 0u;
  }
  // Hysteresis has a history to keep for each instance.
  if HYSTERESIS || cluster.mesh == MIXED_MESHES {
    return UNDECIDED;
  }
  let mesh = meshes[cluster.mesh];
  // A slot's own pad adds less than this to its radius.
  let pad = length(rounding_pad(abs(box.center) + box.extents));
  let least = measure(view, mesh, box, cluster.greatest_radius + 2.0 * pad, 1.0);
  let most = measure(view, mesh, box, cluster.least_radius, -1.0);
  let finest = outcome_of(view, mesh, least, lod_at(mesh, least.lod));
  let coarsest = outcome_of(view, mesh, most, lod_at(mesh, most.lod));
  return select(UNDECIDED, finest, finest == coarsest);
}

fn classify_cluster(view: ViewParams, cluster: Node) -> u32 {
  let box = node_box(cluster.min, cluster.max, view.origin);
  let span = view_span(view, box);
  if cluster.min.x >= cluster.max.x || span.x < 0.0 || is_hidden(box) {
    return OUTSIDE;
  }
  if span.y < 0.0 || is_invalid(box) {
    return UNDECIDED;
  }
  let outcome = classify_inside(view, cluster, box);
  tally(outcome, countOneBits(cluster.live.x) + countOneBits(cluster.live.y));
  // Each instance has its own phase.
  return select(outcome, UNDECIDED, OCCLUSION && outcome < TOO_FAR);
}

// Doing this twice gives the same LOD, so phases, and views that share a history, agree.
fn steady_lod(view: ViewParams, mesh: MeshRecord, value: vec2f, id: u32) -> u32 {
  let shift = (id % 8u) * 4u;
  let stored = (atomicLoad(&lod_history[id / 8u]) >> shift) & 15u;
  // The band is round the size in pixels, of which the value is the inverse.
  let scales = select(1.0 / view.band, view.band.yx, mesh.by_size != 0u);
  let held = clamp(stored - 1u, lod_at(mesh, value * scales.x), lod_at(mesh, value * scales.y));
  let lod = select(held, lod_at(mesh, value), stored == 0u);
  if !LATE && lod + 1u != stored {
    atomicXor(&lod_history[id / 8u], (stored ^ (lod + 1u)) << shift);
  }
  return lod;
}

fn choose_lod(view: ViewParams, cluster_mesh: u32, box: CenteredBox, slot: u32) -> u32 {
  if !MEASURES {
    return 0u;
  }
  var index = cluster_mesh;
  if index == MIXED_MESHES {
    index = mesh_in(entry_of(id_in(slot)));
  }
  let mesh = meshes[index];
  let measures = measure(view, mesh, box, length(box.extents), 1.0);
  var lod = lod_at(mesh, measures.lod);
  if HYSTERESIS {
    lod = steady_lod(view, mesh, measures.lod, id_in(slot));
  }
  return select(outcome_of(view, mesh, measures, lod), 0u, is_invalid(box));
}

// The history is only a guess at what will be seen: whatever it says, an id goes to one phase.
fn is_for_this_phase(id: u32, lod: u32, box: CenteredBox) -> bool {
  let bit = 1u << (id % 32u);
  let early = (atomicLoad(&state.history[id / 32u * 2u]) & bit) != 0u;
  if !LATE {
    return early;
  }
  if is_hidden(box) {
    return false;
  }
  atomicOr(&state.history[id / 32u * 2u + 1u], bit);
  // The list's length would then count some twice.
  if LISTS_EARLY_AGAIN && !early {
    atomicAdd(&state.counters.late, 1u);
    atomicAdd(&state.counters.visible[lod], 1u);
  }
  return LISTS_EARLY_AGAIN || !early;
}

// Whether a slot that touches the frustum can end as anything but LOD 0.
fn needs_classifying(view: ViewParams, cluster: Node) -> bool {
  return MEASURES || OCCLUSION || (cluster.all_layers & view.layers) == 0u;
}

// For a slot that touches the frustum.
fn classify_slot(view: ViewParams, cluster: Node, slot: u32, box: CenteredBox) -> u32 {
  var outcome = WRONG_LAYER;
  if ((cluster.all_layers & view.layers) != 0u || (layers_of(id_in(slot)) & view.layers) != 0u) {
    outcome = choose_lod(view, cluster.mesh, box, slot);
  }
  if OCCLUSION && outcome < TOO_FAR && !is_for_this_phase(id_in(slot), outcome, box) {
    outcome = HELD_BACK;
  }
  tally(outcome, 1u);
  return outcome;
}
