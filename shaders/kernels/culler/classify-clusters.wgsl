// Step 1: settles whole clusters, for up to eight views at once.
// #include ./lod.wgsl
// #include ./survivors.wgsl

@group(0) @binding(0) var<uniform> cameras: array<Camera, 8>;
@group(0) @binding(6) var<uniform> batch: ViewBatch;
@group(0) @binding(9) var<storage, read_write> survivors: array<atomic<u32>>;

// The outcome that all of a cluster's instances share, if there is one.
fn judge_inside(camera: Camera, index: u32, box: CenteredBox) -> u32 {
  let cluster = clusters[index];
  if ((cluster.some_layers & camera.layers) == 0u) {
    return WRONG_LAYER;
  }
  if ((cluster.all_layers & camera.layers) == 0u) {
    return UNDECIDED;
  }
  if !MEASURES {
    return 0u;
  }
  let mesh = meshes[cluster.mesh];
  // A slot's own pad adds less than this to its radius.
  let pad = length(rounding_pad(abs(box.center) + box.extents));
  let least = measure(camera, mesh, box, cluster.greatest_radius + 2.0 * pad, 1.0);
  let most = measure(camera, mesh, box, cluster.least_radius, -1.0);
  let finest = outcome_of(camera, mesh, least, lod_at(mesh, least.lod));
  let coarsest = outcome_of(camera, mesh, most, lod_at(mesh, most.lod));
  // Hysteresis has a history to keep for each instance.
  return select(UNDECIDED, finest, (finest == coarsest) & (camera.band.x == 1.0));
}

@compute @workgroup_size(64)
fn classify_clusters(@builtin(global_invocation_id) id: vec3u) {
  // Threads past the end repeat the last cluster, which keeps the reads of cameras uniform.
  let index = min(id.x, batch.cluster_count - 1u);
  let low = clusters[index].min;
  let high = clusters[index].max;
  // Free clusters, and those of an empty mesh, have no bounds.
  let in_use = (low.x < high.x) & (index == id.x);
  for (var view = 0u; view < batch.count; view++) {
    let camera = cameras[view];
    let box = cluster_box(low, high, camera.origin);
    let span = frustum_span(camera.frustum, box);
    if in_use & (span.x >= 0.0) {
      var outcome = UNDECIDED;
      if span.y >= 0.0 && !is_invalid(box) {
        outcome = judge_inside(camera, index, box);
      }
      let decided = outcome != UNDECIDED;
      let place = atomicAdd(&survivors[survivor_count_index(batch.first + view, decided)], 1u);
      atomicStore(&survivors[survivor_index(batch, batch.first + view, place, decided)], index | (outcome << OUTCOME_SHIFT));
    }
  }
}
