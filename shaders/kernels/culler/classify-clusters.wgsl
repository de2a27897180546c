// Step 1: settles whole clusters, for up to eight views at once.
// #include ./lod.wgsl
// #include ./survivors.wgsl
// #include ../lib/spread.wgsl

@group(0) @binding(0) var<uniform> cameras: array<Camera, 8>;
@group(0) @binding(6) var<uniform> batch: ViewBatch;
@group(0) @binding(9) var<storage, read_write> survivors: array<atomic<u32>>;

// The outcome that all of a cluster's instances share, if there is one.
fn judge_inside(camera: Camera, index: u32, box: CenteredBox) -> u32 {
  let cluster = &clusters[index];
  if (((*cluster).all_layers & camera.layers) == 0u) {
    return select(UNDECIDED, WRONG_LAYER, ((*cluster).some_layers & camera.layers) == 0u);
  }
  if !MEASURES {
    return 0u;
  }
  let mesh = meshes[(*cluster).mesh];
  // A slot's own pad adds less than this to its radius.
  let pad = length(rounding_pad(abs(box.center) + box.extents));
  let least = measure(camera, mesh, box, (*cluster).greatest_radius + 2.0 * pad, 1.0);
  let most = measure(camera, mesh, box, (*cluster).least_radius, -1.0);
  let finest = outcome_of(camera, mesh, least, lod_at(mesh, least.lod));
  let coarsest = outcome_of(camera, mesh, most, lod_at(mesh, most.lod));
  // Hysteresis has a history to keep for each instance.
  return select(UNDECIDED, finest, (finest == coarsest) & (camera.band.x == 1.0));
}

fn pass_on(camera: Camera, views: ViewBatch, view: u32, index: u32) {
  let box = cluster_box(clusters[index].min, clusters[index].max, camera.origin);
  let inside = (frustum_span(camera.frustum, box).y >= 0.0) & !is_invalid(box);
  let outcome = select(UNDECIDED, judge_inside(camera, index, box), inside);
  let decided = outcome != UNDECIDED;
  let place = atomicAdd(&survivors[survivor_count_index(view, decided)], 1u);
  atomicStore(&survivors[survivor_index(views, view, place, decided)], index | (outcome << OUTCOME_SHIFT));
}

// A thread has up to 32 clusters, which stay in the cache from view to view.
@compute @workgroup_size(64)
fn classify_clusters(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let views = batch;
  let share = spread(views.cluster_count, id.x, groups.x);
  for (var view = 0u; view < views.count; view++) {
    let camera = cameras[view];
    var touching = 0u;
    var bit = 1u;
    for (var index = share.first; index < share.end; index += SPREAD_STEP) {
      let low = clusters[index].min;
      let high = clusters[index].max;
      // Free clusters, and those of an empty mesh, have no bounds.
      let outside = (low.x >= high.x) | padded_is_outside(camera.frustum, cluster_box(low, high, camera.origin));
      touching |= select(bit, 0u, outside);
      bit <<= 1u;
    }
    for (; touching != 0u; touching &= touching - 1u) {
      pass_on(camera, views, views.first + view, share.first + lowest_bit(touching) * SPREAD_STEP);
    }
  }
}
