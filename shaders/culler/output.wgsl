// Where a view's ids go, and what its bins say of them.
// #include ./bins.wgsl
// #include ./ranks.wgsl

override IS_LATE: bool = false;
// A gather follows, which needs each listed slot's entry.
override GATHERS: bool = false;

// Each mesh's part of every LOD of the output.
@group(0) @binding(9) var<storage> ranges: array<IndexRange>;
@group(0) @binding(10) var<storage, read_write> ids: array<u32>;
// Mesh by mesh, with LODS each. Then, for reading back: where each mesh's range started, or in a
// packed view a bin of everything.
@group(0) @binding(11) var<storage, read_write> bins: array<u32>;

fn range_of(view: ViewParams, mesh: u32) -> IndexRange {
  let range = ranges[mesh];
  let first = select(mesh * view.range_step, range.first, view.range_step == 0u);
  return IndexRange(first, first + min(range.end - range.first, view.max_visible));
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

fn write_bin(view: ViewParams, mesh: u32, lod: u32, ranks: IndexRange) {
  let bin = mesh * LODS + lod;
  let tail = scene.mesh_count * LODS * BIN_WORDS;
  var range = IndexRange(min(ranks.first, view.max_visible), view.max_visible);
  if PACKED {
    bins[bin * BIN_WORDS] = range.first;
  } else {
    range = range_of(view, mesh);
    bins[tail + mesh] = range.first;
  }
  let drawn = min(ranks.end - ranks.first, range.end - range.first);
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
