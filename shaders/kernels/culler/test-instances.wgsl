// Step 2: a mask of the visible slots for each cluster and LOD. Only undecided clusters read slots.
// #include ./instance-test.wgsl

struct BatchPlace {
  view: u32,
}

@group(0) @binding(6) var<uniform> place: BatchPlace;

fn test_half(cluster: u32, half: u32, live: u32, mesh: MeshRecord, check_layers: bool) -> vec4u {
  var counts = vec4u();
  // The visible slots, then the three bits of their LODs.
  var planes = vec4u();
  for (var left = live; left != 0u; left &= left - 1u) {
    let bit = firstTrailingBit(left);
    let slot = cluster * CLUSTER_SIZE + half * 32u + bit;
    let box = slot_box(slot, camera.origin);
    if !padded_is_outside(camera.frustum, box) {
      var outcome = WRONG_LAYER;
      if !check_layers || (slot_tags[slot].layers & camera.layers) != 0u {
        outcome = choose_outcome(mesh, box, slot);
      }
      counts += tally(outcome, is_invalid(box));
      planes |= vec4u(u32(outcome < TOO_FAR), outcome & 1u, (outcome >> 1u) & 1u, (outcome >> 2u) & 1u) << vec4u(bit);
    }
  }
  for (var lod = 0u; lod < LODS; lod++) {
    let agree = select(~planes.yzw, planes.yzw, (vec3u(lod) & vec3u(1u, 2u, 4u)) != vec3u());
    store_mask(cluster, lod, half, planes.x & agree.x & agree.y & agree.z);
  }
  return counts;
}

fn store_mask(cluster: u32, lod: u32, half: u32, mask: u32) {
  atomicStore(&state.masks[(cluster * LODS + lod) * 2u + half], mask);
}

@compute @workgroup_size(64)
fn test_instances(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&clusters) {
    return;
  }
  let verdict = (clusters[id.x].verdicts >> (4u * place.view)) & 15u;
  if verdict == OUTSIDE {
    return;
  }
  let live = clusters[id.x].live;
  var counts = tally(verdict, false) * count_bits(live);
  if verdict < TOO_FAR {
    store_mask(id.x, verdict, 0u, live.x);
    store_mask(id.x, verdict, 1u, live.y);
  } else if verdict == UNDECIDED {
    var mesh: MeshRecord;
    if MEASURES {
      mesh = meshes[clusters[id.x].mesh];
    }
    let check_layers = (clusters[id.x].all_layers & camera.layers) == 0u;
    for (var half = 0u; half < 2u; half++) {
      counts += test_half(id.x, half, select(live.x, live.y, half == 1u), mesh, check_layers);
    }
  }
  publish(counts);
}
