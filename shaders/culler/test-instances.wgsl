// Step 1 of a cull: for each LOD, a mask of the listed slots and a total for each group. It has a
// form for GPUs, and a plain one for software adapters, on which barriers are slow.
// #include ./classify-instances.wgsl
// #include ./id-order.wgsl

fn begin_counters() {
  state.counters.late_ran = select(u32(LATE), 2u * state.counters.has_history, view_params.is_frozen != 0u);
  if LATE {
    return;
  }
  atomicStore(&state.counters.late, 0u);
  atomicStore(&state.counters.overflow, 0u);
  for (var lod = 0u; lod < LODS; lod++) {
    atomicStore(&state.counters.visible[lod], 0u);
  }
}

fn add_pending(index: u32, count: u32) {
  if !LATE && count != 0u {
    atomicAdd(&state.counters.pending[index], count);
  }
}

// Some drivers do not clear these, so each word is written before it is read.
var<workgroup> outcomes: array<u32, 16>;
// For each LOD, up to 32 words.
var<workgroup> masks: array<atomic<u32>, 32u * LODS>;
var<workgroup> tallies: array<atomic<u32>, 5>;

fn test_slot(view: ViewParams, slot: u32, word: u32) {
  let cluster = nodes[slot / CLUSTER_SIZE];
  let bit = 1u << (slot % 32u);
  let box = slot_box(slot, view.origin);
  if ((cluster.live[word % 2u] & bit) == 0u || view_span(view, box).x < 0.0) {
    return;
  }
  invalid_count += u32(is_invalid(box));
  let outcome = classify_slot(view, cluster, slot, box);
  if outcome < TOO_FAR {
    atomicOr(&masks[outcome * 32u + word], bit);
  }
}

fn store_masks(view: ViewParams, group: u32, lane: u32) {
  let words = 2u * GROUP_CLUSTERS;
  for (var index = lane; index < LODS * words; index += 128u) {
    let lod = index / words;
    let word = index % words;
    var before = 0u;
    for (var other = 0u; other < word; other++) {
      before += countOneBits(atomicLoad(&masks[lod * 32u + other]));
    }
    let mask = atomicLoad(&masks[lod * 32u + word]);
    let at = mask_index(view, lod, group * words + word);
    work[at] = mask;
    work[at + 1u] = before;
    if word == words - 1u {
      work[total_index(view, lod, group)] = before + countOneBits(mask);
    }
  }
}

fn mark_masks(view: ViewParams, group: u32, lane: u32) {
  let slots = GROUP_CLUSTERS * CLUSTER_SIZE;
  for (var index = lane; index < slots; index += 128u) {
    let slot = group * slots + index;
    for (var lod = 0u; lod < LODS; lod++) {
      let own_bit = atomicLoad(&masks[lod * 32u + index / 32u]) & (1u << (index % 32u));
      if own_bit != 0u {
        mark_slot(view, nodes[slot / CLUSTER_SIZE].mesh, slot, lod);
      }
    }
  }
}

// A workgroup takes a group: a thread for each cluster, then for each slot, then for each word.
@compute @workgroup_size(128)
fn test_together(@builtin(workgroup_id) workgroup_id: vec3u, @builtin(local_invocation_index) lane: u32) {
  let view = view_params;
  let group = workgroup_id.x;
  let words = 2u * GROUP_CLUSTERS;
  if group + lane == 0u {
    begin_counters();
  }
  if node_is_outside(view, scene.cluster_count + group) {
    if !BY_ID && lane < LODS {
      work[total_index(view, lane, group)] = 0u;
    }
    return;
  }

  if lane < GROUP_CLUSTERS {
    let cluster = nodes[group * GROUP_CLUSTERS + lane];
    let outcome = classify_cluster(view, cluster);
    outcomes[lane] = outcome;
    for (var lod = 0u; lod < LODS; lod++) {
      let listed = select(vec2u(), cluster.live, lod == outcome);
      atomicStore(&masks[lod * 32u + 2u * lane], listed.x);
      atomicStore(&masks[lod * 32u + 2u * lane + 1u], listed.y);
    }
  }
  if lane < 5u {
    atomicStore(&tallies[lane], 0u);
  }
  workgroupBarrier();

  for (var index = lane; index < words * 32u; index += 128u) {
    if outcomes[index / CLUSTER_SIZE] == UNDECIDED {
      test_slot(view, group * words * 32u + index, index / 32u);
    }
  }
  if any(rejected != vec4u()) || invalid_count != 0u {
    for (var index = 0u; index < 4u; index++) {
      atomicAdd(&tallies[index], rejected[index]);
    }
    atomicAdd(&tallies[4], invalid_count);
  }
  workgroupBarrier();

  if BY_ID {
    mark_masks(view, group, lane);
  } else {
    store_masks(view, group, lane);
  }
  if lane < 5u {
    add_pending(lane, atomicLoad(&tallies[lane]));
  }
}

// Those of the mask that may shade a receiver.
fn casters_among(view: ViewParams, word: u32, mask: u32) -> u32 {
  var kept = 0u;
  for (var left = mask; left != 0u; left &= left - 1u) {
    let box = slot_box(word * 32u + lowest_bit(left), view.origin);
    kept |= select(left & (~left + 1u), 0u, caster_span(box).x < 0.0);
  }
  return kept;
}

// The listed ones of 32 slots, then the three bits of their LODs.
fn test_word(view: ViewParams, cluster: Node, outcome: u32, word: u32) -> vec4u {
  let live = select(cluster.live.x, cluster.live.y, word % 2u == 1u);
  // Sifting them first keeps a thread's neighbours from idling while it classifies one.
  var touching = 0u;
  for (var left = select(0u, live, outcome == UNDECIDED); left != 0u; left &= left - 1u) {
    let box = slot_box(word * 32u + lowest_bit(left), view.origin);
    touching |= select(left & (~left + 1u), 0u, padded_is_outside(view.frustum, box));
    invalid_count += u32(is_invalid(box));
  }
  // Not in the loop above, as SwiftShader runs a branch even if no thread takes it.
  if view.has_receivers != 0u {
    touching = casters_among(view, word, touching);
  }
  var planes = vec4u(touching, 0u, 0u, 0u);
  for (var left = select(0u, touching, needs_classifying(view, cluster)); left != 0u; left &= left - 1u) {
    let slot = word * 32u + lowest_bit(left);
    let own = classify_slot(view, cluster, slot, slot_box(slot, view.origin));
    planes ^= vec4u(u32(own >= TOO_FAR), own & 1u, (own >> 1u) & 1u, (own >> 2u) & 1u) << vec4u(slot % 32u);
  }
  return select(planes, live * vec4u(1u, outcome & 1u, (outcome >> 1u) & 1u, outcome >> 2u), outcome < TOO_FAR);
}

// A thread takes a group.
@compute @workgroup_size(64)
fn test_alone(@builtin(global_invocation_id) id: vec3u) {
  // Copied once, or software adapters fetch it again for every slot.
  let view = view_params;
  let group = id.x;
  if group * GROUP_CLUSTERS >= scene.cluster_count {
    return;
  }
  if group == 0u {
    begin_counters();
  }
  // In the order of the ids, the next step makes these.
  let stored_lods = select(LODS, 0u, BY_ID);
  for (var lod = 0u; lod < stored_lods; lod++) {
    work[total_index(view, lod, group)] = 0u;
  }

  let end = select((group + 1u) * GROUP_CLUSTERS, 0u, node_is_outside(view, scene.cluster_count + group));
  for (var index = group * GROUP_CLUSTERS; index < end; index++) {
    let cluster = nodes[index];
    let outcome = classify_cluster(view, cluster);
    for (var word = 2u * index; word < 2u * index + 2u; word++) {
      let planes = test_word(view, cluster, outcome, word);
      for (var left = select(0u, planes.x, BY_ID); left != 0u; left &= left - 1u) {
        let digits = (planes.yzw >> vec3u(lowest_bit(left))) & vec3u(1u);
        mark_slot(view, cluster.mesh, word * 32u + lowest_bit(left), dot(digits, vec3u(1u, 2u, 4u)));
      }
      for (var lod = 0u; lod < stored_lods; lod++) {
        let agree = select(~planes.yzw, planes.yzw, (vec3u(lod) & vec3u(1u, 2u, 4u)) != vec3u());
        let mask = planes.x & agree.x & agree.y & agree.z;
        let before = work[total_index(view, lod, group)];
        work[mask_index(view, lod, word)] = mask;
        work[mask_index(view, lod, word) + 1u] = before;
        work[total_index(view, lod, group)] = before + countOneBits(mask);
      }
    }
  }
  if any(rejected != vec4u()) || invalid_count != 0u {
    add_pending(0u, rejected.x);
    add_pending(1u, rejected.y);
    add_pending(2u, rejected.z);
    add_pending(3u, rejected.w);
    add_pending(4u, invalid_count);
  }
}
