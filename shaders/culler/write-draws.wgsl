// Step 3 of a cull, after the scan: writes the ids, and with further threads the bins. An id goes to
// its mesh's range, plus its rank, less the rank of the mesh's first slot.
// #include ./output.wgsl

// Threads that share a group: 128 or 1.
override LANES: u32 = 128u;

fn id_at(word: u32, bits: u32) -> u32 {
  let position = word * 32u + lowest_bit(bits);
  if BY_ID {
    return position;
  }
  return id_in(position);
}

// Writes a thread's share of a group's slots in one LOD.
fn write_group(view: ViewParams, lod: u32, thread: u32) {
  let group = thread / LANES;
  let lane = thread % LANES;
  let ranks = ranks_of_group(view, lod, group);
  let own_bits = select(1u << (lane % 32u), 0xffffffffu, LANES == 1u);
  let end_word = select((group + 1u) * 2u * GROUP_CLUSTERS, 0u, ranks.first == ranks.end);
  var before = 0u;
  if ((PACKED || STAGED || GATHERS) && end_word != 0u) {
    before = listed_before(view, lod);
  }
  var mesh = MIXED_MESHES;
  // What turns a rank into an entry, and where the range ends.
  var shift = 0u;
  var end = view.max_visible;
  for (var word = group * 2u * GROUP_CLUSTERS + lane / 32u; word < end_word; word += max(LANES / 32u, 1u)) {
    let mask = work[mask_index(view, lod, word)];
    let cluster_mesh = select(nodes[word / 2u].mesh, MIXED_MESHES, BY_ID);
    var rank = before + ranks.first + work[mask_index(view, lod, word) + 1u];
    if LANES != 1u {
      rank += countOneBits(mask & (own_bits - 1u));
    }
    // Each round takes the slots of one mesh. Most clusters have no other.
    for (var left = mask & own_bits; left != 0u;) {
      var run = left;
      if !PACKED && !STAGED {
        var next_mesh = cluster_mesh;
        if cluster_mesh == MIXED_MESHES {
          next_mesh = mesh_in(entry_of(id_at(word, left)));
        }
        // A mesh that was added after this cull was recorded may be past its tables.
        let is_known = next_mesh < scene.mesh_count;
        let known_mesh = min(next_mesh, scene.mesh_count - 1u);
        let slots = span_of(view, known_mesh);
        if next_mesh != mesh {
          let range = range_of(view, known_mesh);
          mesh = next_mesh;
          shift = lod * view.lod_stride + range.first - before - rank_of(view, lod, slots.first);
          end = select(0u, lod * view.lod_stride + range.end, is_known);
        }
        let span = clamp(select(0u, slots.end - word * 32u, is_known), lowest_bit(left) + 1u, 32u);
        run &= 0xffffffffu >> (32u - span);
      }
      left ^= run;
      for (; run != 0u; run &= run - 1u) {
        let id = id_at(word, run);
        if STAGED {
          work[view.first_listed + rank] = id | (lod << ID_BITS);
        } else {
          write_entry(view, rank, select(NO_ENTRY, rank + shift, rank + shift < end), id);
        }
        rank++;
      }
    }
  }
}

fn finish_counters(view: ViewParams) {
  state.counters.frame = view.frame;
  state.counters.tested = view.tested;
  state.counters.too_far = atomicExchange(&state.counters.pending[0], 0u);
  state.counters.too_small = atomicExchange(&state.counters.pending[1], 0u);
  state.counters.wrong_layer = atomicExchange(&state.counters.pending[2], 0u);
  state.counters.held_back = atomicExchange(&state.counters.pending[3], 0u);
  state.counters.invalid = atomicExchange(&state.counters.pending[4], 0u);
}

@compute @workgroup_size(128)
fn write_draws(@builtin(global_invocation_id) id: vec3u) {
  let view = view_params;
  let listing = scene.cluster_count / GROUP_CLUSTERS * LANES;
  // These are loops, not branches, as a software adapter runs both sides of a branch.
  for (var lod = select(LODS, 0u, id.x < listing); lod < LODS; lod++) {
    write_group(view, lod, id.x);
  }
  for (var mesh = id.x - listing; mesh < scene.mesh_count; mesh += scene.mesh_count) {
    for (var lod = 0u; lod < select(LODS, 0u, STAGED); lod++) {
      write_bin(view, mesh, lod, ranks_of_bin(view, mesh, lod));
    }
    if !IS_LATE && mesh == 0u {
      finish_counters(view);
    }
  }
}
