// Which meshlets the early phase draws: those that the last late phase saw. It is only a guess at what
// will be seen, but both phases read the same one, so a meshlet goes to one of them.
// #include ./layout.wgsl

// Twice, for odd and even frames: the masks of the words that are kept. Then three words an id: for
// odd and even frames, its first word plus one, times 8, plus its LOD; and its LOD in the early phase.
@group(0) @binding(13) var<storage, read_write> meshlet_history: array<u32>;

fn record_of(plan: MeshletParams, id: u32) -> u32 {
  return 2u * plan.kept_words + 3u * id;
}

// `piece` is the word's place among those of its instance.
fn guess_seen(view: ViewParams, plan: MeshletParams, id: u32, lod: u32, piece: u32) -> u32 {
  let side = 1u - view.frame % 2u;
  let record = meshlet_history[record_of(plan, id) + side];
  if state.counters.has_history == 0u || record == 0u || record % 8u != lod {
    return 0xffffffffu;
  }
  let word = record / 8u - 1u + piece;
  // What follows the kept words is being written by other threads.
  if word >= plan.kept_words {
    return 0u;
  }
  return meshlet_history[side * plan.kept_words + word];
}

fn note_early(plan: MeshletParams, id: u32, lod: u32) {
  meshlet_history[record_of(plan, id) + 2u] = lod;
}

// The phases have a pipeline each, so at a threshold they may round to different LODs.
fn was_early(plan: MeshletParams, id: u32, lod: u32) -> bool {
  let is_listed = (atomicLoad(&state.history[id / 32u * 2u]) & (1u << (id % 32u))) != 0u;
  return is_listed && meshlet_history[record_of(plan, id) + 2u] == lod;
}

fn note_seen(view: ViewParams, plan: MeshletParams, id: u32, lod: u32, piece: u32, word: u32, seen: u32) {
  let side = view.frame % 2u;
  if piece == 0u {
    meshlet_history[record_of(plan, id) + side] = (word + 1u) * 8u + lod;
  }
  if word < plan.kept_words {
    meshlet_history[side * plan.kept_words + word] = seen;
  }
}
