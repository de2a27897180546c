// Runs twice: to count the meshlets that each thread finds, and after a scan to write them. One
// pipeline does both, so that a word which is tested twice gives the same mask. The includer defines
// `LATE`.
// #include ../bins.wgsl
// #include ./history.wgsl
// #include ./test-meshlet.wgsl

override OCCLUSION: bool = false;

// An id and a place in the caller's table for each.
@group(0) @binding(10) var<storage, read_write> meshlet_list: array<vec2u>;

// A thread's own counts: outside, facing away, and held back from the early phase.
var<private> rejected: vec3u;

// The meshlets of a word that this phase draws.
fn test_word(view: ViewParams, plan: MeshletParams, source: Source, id: u32, piece: u32, word: u32) -> u32 {
  let lod = source.bin % LODS;
  let first = source.first_bounds + piece * 64u;
  let count = min(source.count - piece * 32u, 32u);
  let instance = instance_of(view, source, id, plan.tests_cones != 0u);
  let present = 0xffffffffu >> (32u - count);
  var sifted = sift_meshlets(instance, first, count);
  if view.has_receivers != 0u {
    sifted = sift_casters(instance, first, present, sifted);
  }
  let facing = present & ~(sifted.x | sifted.y);
  if !OCCLUSION {
    rejected += countOneBits(vec3u(sifted, 0u));
    return facing;
  }
  let guess = guess_seen(view, plan, id, lod, piece);
  if !LATE {
    if piece == 0u {
      note_early(plan, id, lod);
    }
    rejected += countOneBits(vec3u(sifted, facing & ~guess));
    return facing & guess;
  }
  let seen = facing & ~hidden_among(instance, first, facing);
  let is_new = !was_early(plan, id, lod);
  note_seen(view, plan, id, lod, piece, word, seen);
  rejected += select(vec3u(), countOneBits(vec3u(sifted, facing)), is_new);
  return seen & select(~guess, 0xffffffffu, is_new);
}

fn batch_of_thread(plan: MeshletParams, thread: u32, share: u32) -> u32 {
  var batch = 0u;
  for (var step = 1u << firstLeadingBit(plan.batches); step > 0u; step /= 2u) {
    let next = min(batch + step, plan.batches - 1u);
    batch = select(batch, next, first_thread_of(plan, next, share) <= thread);
  }
  return batch;
}

fn source_of_word(plan: MeshletParams, word: u32) -> u32 {
  var source = 0u;
  for (var step = 1u << firstLeadingBit(plan.sources); step > 0u; step /= 2u) {
    let next = min(source + step, plan.sources - 1u);
    source = select(source, next, words_before(plan, next) <= word);
  }
  return source;
}

@compute @workgroup_size(64)
fn expand(@builtin(global_invocation_id) thread: vec3u) {
  // Copied once, or software adapters fetch them again for every meshlet.
  let view = view_params;
  let plan = meshlet_params;
  if thread.x >= plan.threads + plan.batches {
    return;
  }
  let is_writing = plan.is_writing != 0u;
  let share = words_a_thread(plan);
  let batch = batch_of_thread(plan, thread.x, share);
  var word = max((thread.x - batch) * share, words_before_batch(plan, batch));
  let end = min((thread.x - batch + 1u) * share, words_before_batch(plan, batch + 1u));

  // The entries that it is still to write.
  var entries = IndexRange();
  if is_writing {
    let before = select(found_before(plan, first_thread_of(plan, batch, share)), 0u, PACKED);
    let range = select(batch * view.range_step, 0u, PACKED);
    entries.first = range + found_before(plan, thread.x) - before;
    entries.end = range + min(found_before(plan, thread.x + 1u) - before, view.max_visible);
  }
  var found = 0u;
  while word < end && (!is_writing || entries.first < entries.end) {
    let index = source_of_word(plan, word);
    let source = source_at(plan, index);
    let first_word = words_before(plan, index);
    let each = (source.count + 31u) / 32u;
    let first_listed = view.first_listed + work[plan.first_rank + index];
    for (let stop = min(end, words_before(plan, index + 1u)); word < stop; word++) {
      let id = work[first_listed + (word - first_word) / each] % (1u << ID_BITS);
      let piece = (word - first_word) % each;
      let is_kept = word < plan.kept_words;
      var mask = 0u;
      if is_writing && is_kept {
        mask = work[plan.first_mask + word];
      } else {
        mask = test_word(view, plan, source, id, piece, word);
      }
      if !is_writing && is_kept {
        work[plan.first_mask + word] = mask;
      }
      found += countOneBits(mask);
      for (; mask != 0u && entries.first < entries.end; mask &= mask - 1u) {
        meshlet_list[entries.first] = vec2u(id, source.first_place + piece * 32u + lowest_bit(mask));
        entries.first++;
      }
    }
  }
  if !is_writing {
    work[plan.first_count + thread.x] = found;
  }
  if !is_writing && any(rejected != vec3u()) {
    atomicAdd(&state.counters.meshlets_outside, rejected.x);
    atomicAdd(&state.counters.meshlets_facing_away, rejected.y);
    atomicAdd(&state.counters.meshlets_held_back, rejected.z);
  }
}
