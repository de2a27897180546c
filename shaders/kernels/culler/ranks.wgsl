// Finds where each listed slot goes: its mesh's room, plus its rank, less the rank of the mesh's
// first slot. No atomic decides a position, so the order is the same on every run. The includer
// defines `emit`.
// #include ./view-state.wgsl

// Threads that share a group: 128 or 1.
override LANES: u32 = 128u;

// Each mesh's part of every LOD of the output.
@group(0) @binding(9) var<storage> rooms: array<Stretch>;

fn room_of(view: ViewParams, mesh: u32) -> Stretch {
  let room = rooms[mesh];
  let first = select(mesh * view.room_step, room.first, view.room_step == 0u);
  return Stretch(first, first + min(room.end - room.first, view.max_visible));
}

fn ranks_of_group(view: ViewParams, lod: u32, group: u32) -> Stretch {
  let at = total_index(view, lod, group);
  return Stretch(select(work[max(at, 1u) - 1u], 0u, group == 0u), work[at]);
}

// How many listed slots precede this one.
fn rank_of(view: ViewParams, lod: u32, slot: u32) -> u32 {
  let ranks = ranks_of_group(view, lod, slot / (GROUP_CLUSTERS * CLUSTER_SIZE));
  let at = mask_index(view, lod, slot / 32u);
  let within = work[at + 1u] + countOneBits(work[at] & ((1u << (slot % 32u)) - 1u));
  return ranks.first + select(within, 0u, ranks.first == ranks.end);
}

// Emits a thread's share of a group's slots in one LOD.
fn emit_group(view: ViewParams, lod: u32, thread: u32) {
  let group = thread / LANES;
  let lane = thread % LANES;
  let ranks = ranks_of_group(view, lod, group);
  let own_bits = select(1u << (lane % 32u), 0xffffffffu, LANES == 1u);
  let end_word = select((group + 1u) * 2u * GROUP_CLUSTERS, 0u, ranks.first == ranks.end);
  var mesh = MIXED_MESHES;
  // What turns a rank into an entry, and where the room ends.
  var shift = 0u;
  var end = 0u;
  for (var word = group * 2u * GROUP_CLUSTERS + lane / 32u; word < end_word; word += max(LANES / 32u, 1u)) {
    let mask = work[mask_index(view, lod, word)];
    let cluster_mesh = nodes[word / 2u].mesh;
    var rank = ranks.first + work[mask_index(view, lod, word) + 1u];
    if LANES != 1u {
      rank += countOneBits(mask & (own_bits - 1u));
    }
    // Each round takes the slots of one mesh. Most clusters have no other.
    for (var left = mask & own_bits; left != 0u;) {
      var next_mesh = cluster_mesh;
      if cluster_mesh == MIXED_MESHES {
        next_mesh = mesh_in(entry_of(id_in(word * 32u + lowest_bit(left))));
      }
      // A mesh that was added after this cull was recorded may be past its tables.
      let is_known = next_mesh < scene.mesh_count;
      let slots = mesh_slots[next_mesh];
      if next_mesh != mesh {
        let room = room_of(view, next_mesh);
        mesh = next_mesh;
        shift = room.first - rank_of(view, lod, slots.first);
        end = select(0u, room.end, is_known);
      }
      let span = clamp(select(0u, slots.end - word * 32u, is_known), lowest_bit(left) + 1u, 32u);
      var run = left & (0xffffffffu >> (32u - span));
      left ^= run;
      for (; run != 0u; run &= run - 1u) {
        let id = id_in(word * 32u + lowest_bit(run));
        if rank + shift < end {
          emit(lod * view.lod_stride, rank + shift, id);
        }
        rank++;
      }
    }
  }
}
