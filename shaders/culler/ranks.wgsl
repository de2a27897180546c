// After the scan: how many listed slots precede a slot. No atomic decides a position, so the order
// is the same on every run.
// #include ./id-order.wgsl

fn ranks_of_group(view: ViewParams, lod: u32, group: u32) -> IndexRange {
  let at = total_index(view, lod, group);
  return IndexRange(select(work[max(at, 1u) - 1u], 0u, group == 0u), work[at]);
}

// Within one LOD.
fn rank_of(view: ViewParams, lod: u32, slot: u32) -> u32 {
  let ranks = ranks_of_group(view, lod, slot / (GROUP_CLUSTERS * CLUSTER_SIZE));
  let at = mask_index(view, lod, slot / 32u);
  let within = work[at + 1u] + countOneBits(work[at] & ((1u << (slot % 32u)) - 1u));
  return ranks.first + select(within, 0u, ranks.first == ranks.end);
}

// How many slots the finer LODs list. With LODS, it is all of them.
fn listed_before(view: ViewParams, lod: u32) -> u32 {
  var listed = 0u;
  for (var finer = 0u; finer < lod; finer++) {
    listed += work[total_index(view, finer, scene.cluster_count / GROUP_CLUSTERS - 1u)];
  }
  return listed;
}

// The part of the masks that is a mesh's.
fn span_of(view: ViewParams, mesh: u32) -> IndexRange {
  if BY_ID {
    return run_of(view, mesh);
  }
  return mesh_slots[mesh];
}

// Where the slots of a mesh and LOD are among all that are listed.
fn ranks_of_bin(view: ViewParams, mesh: u32, lod: u32) -> IndexRange {
  let slots = span_of(view, mesh);
  let before = listed_before(view, lod);
  return IndexRange(before + rank_of(view, lod, slots.first), before + rank_of(view, lod, slots.end));
}
