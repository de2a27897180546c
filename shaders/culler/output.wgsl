// Where a view's ids go, and what its bins say of them.
// #include ./bins.wgsl
// #include ./ranks.wgsl

override IS_LATE: bool = false;
// A gather follows, which needs each listed slot's entry.
override GATHERS: bool = false;

// Each mesh's part of every LOD of the output.
@group(0) @binding(9) var<storage> rooms: array<Stretch>;
@group(0) @binding(10) var<storage, read_write> ids: array<u32>;
// Mesh by mesh, with LODS each. Then, for reading back: where each mesh's room started, or in a
// packed view a bin of everything.
@group(0) @binding(11) var<storage, read_write> bins: array<u32>;

fn room_of(view: ViewParams, mesh: u32) -> Stretch {
  let room = rooms[mesh];
  let first = select(mesh * view.room_step, room.first, view.room_step == 0u);
  return Stretch(first, first + min(room.end - room.first, view.max_visible));
}

fn write_entry(view: ViewParams, rank: u32, entry: u32, id: u32) {
  if entry != NO_ENTRY {
    ids[entry] = id;
  }
  if GATHERS && !PACKED {
    work[view.first_listed + rank] = entry;
  }
}

fn count_undrawn(count: u32) {
  if count != 0u {
    atomicAdd(&state.counters.overflow, count);
  }
  if IS_LATE && count != 0u {
    atomicAdd(&state.counters.late, count);
  }
}

fn write_bin(view: ViewParams, mesh: u32, lod: u32, ranks: Stretch) {
  let bin = mesh * LODS + lod;
  let tail = scene.mesh_count * LODS * BIN_WORDS;
  var room = Stretch(min(ranks.first, view.max_visible), view.max_visible);
  if PACKED {
    bins[bin * BIN_WORDS] = room.first;
  } else {
    room = room_of(view, mesh);
    bins[tail + mesh] = room.first;
  }
  let drawn = min(ranks.end - ranks.first, room.end - room.first);
  bins[count_word(bin)] = drawn;
  count_undrawn(ranks.end - ranks.first - drawn);
  if drawn != 0u {
    atomicAdd(&state.counters.visible[lod], drawn);
  }
  if IS_LATE && drawn != 0u {
    atomicAdd(&state.counters.late, drawn);
  }
  if PACKED && bin == 0u {
    bins[tail + 1u] = min(listed_before(view, LODS), view.max_visible);
  }
}
