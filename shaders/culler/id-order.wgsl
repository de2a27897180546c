// A view in the order of the ids. Its masks and groups go by id, where those of other views go by slot.
// Atomics only set and count, so the order is the same on every run.
// #include ./view-state.wgsl

override BY_ID: bool = false;
// The ids only go to working memory, to be sorted or to have their meshlets tested.
override STAGED: bool = false;

// After the history, `state` has what the test marks, and that is all zero between culls. First, for each
// LOD, how many ids of each group are listed.
fn marked_total_index(view: ViewParams, lod: u32, group: u32) -> u32 {
  return view.history_words + lod * view.totals_stride + group;
}

// Then a bit for each id.
fn marks_index(view: ViewParams, lod: u32, word: u32) -> u32 {
  return view.history_words + view.first_mask + word * LODS + lod;
}

// It ends with the ids of each mesh, unless they are staged.
fn run_of(view: ViewParams, mesh: u32) -> IndexRange {
  let at = view.first_run + 2u * mesh;
  return IndexRange(atomicLoad(&state.history[at]), atomicLoad(&state.history[at + 1u]));
}

// An edit since this cull was recorded may have put an id where the runs have no place for it.
fn has_place(view: ViewParams, cluster_mesh: u32, id: u32) -> bool {
  var mesh = cluster_mesh;
  if mesh == MIXED_MESHES {
    mesh = mesh_in(entry_of(id));
  }
  let run = run_of(view, min(mesh, scene.mesh_count - 1u));
  return mesh < scene.mesh_count && (STAGED || (id >= run.first && id < run.end));
}

fn mark_slot(view: ViewParams, cluster_mesh: u32, slot: u32, lod: u32) {
  let id = id_in(slot);
  if has_place(view, cluster_mesh, id) {
    atomicOr(&state.history[marks_index(view, lod, id / 32u)], 1u << (id % 32u));
    atomicAdd(&state.history[marked_total_index(view, lod, id / (GROUP_CLUSTERS * CLUSTER_SIZE))], 1u);
  }
}
