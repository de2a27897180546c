// Step 2: a mask of the visible slots for each cluster and LOD. Only undecided clusters read slots.
// #include ./instance-test.wgsl
// #include ./survivors.wgsl

@group(0) @binding(6) var<uniform> batch: ViewBatch;
@group(0) @binding(9) var<storage> survivors: array<u32>;

fn add_to_mask(cluster: u32, lod: u32, half: u32, bits: u32) {
  if bits != 0u {
    atomicOr(&state.words[mask_index(cluster, lod) + half], bits);
  }
}

fn test_slots(camera: Camera, cluster: u32, half: u32, slots: u32, mesh: MeshRecord, check_layers: bool) -> vec4u {
  let first_slot = cluster * CLUSTER_SIZE + half * 32u;
  var touching = 0u;
  var invalid = 0u;
  for (var left = slots; left != 0u; left &= left - 1u) {
    let box = slot_box(first_slot + lowest_bit(left), camera.origin);
    touching |= select(left & (~left + 1u), 0u, padded_is_outside(camera.frustum, box));
    invalid += u32(is_invalid(box));
  }

  var counts = vec4u(invalid, 0u, 0u, 0u);
  // The visible slots, then the three bits of their LODs.
  var planes = vec4u(touching, 0u, 0u, 0u);
  for (var left = select(0u, touching, MEASURES || check_layers); left != 0u; left &= left - 1u) {
    let bit = lowest_bit(left);
    let slot = first_slot + bit;
    var outcome = WRONG_LAYER;
    if !check_layers || (slot_tags[slot].layers & camera.layers) != 0u {
      outcome = choose_outcome(camera, mesh, slot_box(slot, camera.origin), slot);
    }
    counts += tally(outcome, false);
    planes ^= vec4u(u32(outcome >= TOO_FAR), outcome & 1u, (outcome >> 1u) & 1u, (outcome >> 2u) & 1u) << vec4u(bit);
  }
  for (var lod = 0u; lod < LODS; lod++) {
    let agree = select(~planes.yzw, planes.yzw, (vec3u(lod) & vec3u(1u, 2u, 4u)) != vec3u());
    add_to_mask(cluster, lod, half, planes.x & agree.x & agree.y & agree.z);
  }
  return counts;
}

fn test_cluster(camera: Camera, cluster: u32, lane: u32) -> vec4u {
  var mesh: MeshRecord;
  if MEASURES {
    mesh = meshes[clusters[cluster].mesh];
  }
  let slots = clusters[cluster].live & vec2u(lane_slots(lane));
  let check_layers = (clusters[cluster].all_layers & camera.layers) == 0u;
  var counts = vec4u();
  for (var half = 0u; half < 2u; half++) {
    counts += test_slots(camera, cluster, half, select(slots.x, slots.y, half == 1u), mesh, check_layers);
  }
  return counts;
}

@compute @workgroup_size(64)
fn test_instances(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  // Copied once, or software adapters fetch it again for every slot.
  let camera = view_camera;
  let views = batch;
  let undecided = survivors[survivor_count_index(batch.first, false)];
  let decided = survivors[survivor_count_index(batch.first, true)];
  var counts = vec4u();
  for (var index = id.x / LANES; index < undecided; index += groups.x * 64u / LANES) {
    let cluster = survivors[survivor_index(views, views.first, index, false)] & CLUSTER_BITS;
    counts += test_cluster(camera, cluster, id.x % LANES);
    if id.x % LANES == 0u {
      atomicStore(&state.words[index], cluster);
    }
  }
  for (var index = id.x; index < decided; index += groups.x * 64u) {
    let entry = survivors[survivor_index(views, views.first, index, true)];
    let cluster = entry & CLUSTER_BITS;
    let outcome = entry >> OUTCOME_SHIFT;
    let live = clusters[cluster].live;
    counts += tally(outcome, false) * count_bits(live);
    if outcome < TOO_FAR {
      atomicStore(&state.words[mask_index(cluster, outcome)], live.x);
      atomicStore(&state.words[mask_index(cluster, outcome) + 1u], live.y);
    }
    atomicStore(&state.words[undecided + index], cluster);
  }
  if id.x == 0u {
    atomicStore(&state.counters.survivors, undecided + decided);
  }
  publish(counts);
}
