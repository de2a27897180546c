// Step 1: settles whole clusters, for up to eight views at once.
// #include ./lod.wgsl

@group(0) @binding(0) var<storage> cameras: array<Camera>;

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
  if id.x >= arrayLength(&clusters) {
    return;
  }
  let low = clusters[id.x].min;
  let high = clusters[id.x].max;
  var verdicts = OUTSIDE * 0x11111111u;
  // Free clusters, and those of an empty mesh, have no bounds.
  if low.x < high.x {
    for (var view = 0u; view < arrayLength(&cameras); view++) {
      let box = cluster_box(low, high, cameras[view].origin);
      let span = frustum_span(cameras[view].frustum, box);
      var verdict = select(UNDECIDED, OUTSIDE, span.x < 0.0);
      if span.y >= 0.0 && !is_invalid(box) {
        verdict = judge_inside(cameras[view], id.x, box);
      }
      verdicts ^= (OUTSIDE ^ verdict) << (4u * view);
    }
  }
  clusters[id.x].verdicts = verdicts;
}
