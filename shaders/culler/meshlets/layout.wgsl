// A view's candidates are the meshlets of its listed instances, in words of up to 32 of one instance.
// Words are numbered batch by batch, then by mesh and LOD, and are never stored: each thread finds
// its own share of them from the sums of the meshes' words.
// #include ../ranks.wgsl

// Bounds a thread's loop. Words past it count as overflow.
const MAX_WORDS = 0x400000u;
// The sums are split here, so that neither part wraps.
const LOW_BITS = 12u;

struct MeshletParams {
  // In the table: the sources, and for each batch and one more its first source.
  first_source: u32,
  first_batch: u32,
  sources: u32,
  batches: u32,
  // Besides one for each batch.
  threads: u32,
  // In `work`: each source's first rank, two rows of sums, each thread's count, and the masks.
  first_rank: u32,
  first_sum: u32,
  sums_stride: u32,
  first_count: u32,
  first_mask: u32,
  // Words under this have their masks kept, and their history.
  kept_words: u32,
  is_writing: u32,
  tests_cones: u32,
}

// The meshlets of one mesh and LOD.
struct Source {
  bin: u32,
  // In the table, at two elements a meshlet.
  first_bounds: u32,
  count: u32,
  // In the caller's table.
  first_place: u32,
  // The mesh has no meshlets, or its bounds are not valid.
  is_lacking: bool,
  is_unbounded: bool,
}

@group(1) @binding(3) var<uniform> meshlet_params: MeshletParams;
@group(0) @binding(9) var<storage> meshlet_table: array<vec4u>;

fn source_at(plan: MeshletParams, index: u32) -> Source {
  let words = meshlet_table[plan.first_source + index];
  return Source(words.x >> 2u, words.y, words.z, words.w, (words.x & 1u) != 0u, (words.x & 2u) != 0u);
}

// How many words precede a source, if that is not far past MAX_WORDS.
fn words_before(plan: MeshletParams, source: u32) -> u32 {
  let at = plan.first_sum + max(source, 1u) - 1u;
  let words = (min(work[at], 1u << 14u) << LOW_BITS) + min(work[at + plan.sums_stride], 1u << 26u);
  return select(words, 0u, source == 0u);
}

fn words_before_batch(plan: MeshletParams, batch: u32) -> u32 {
  return min(words_before(plan, meshlet_table[plan.first_batch + batch].x), MAX_WORDS);
}

fn words_a_thread(plan: MeshletParams) -> u32 {
  return words_before_batch(plan, plan.batches) / plan.threads + 1u;
}

// Where two batches meet in one share of words, each has a thread for it.
fn first_thread_of(plan: MeshletParams, batch: u32, share: u32) -> u32 {
  return words_before_batch(plan, batch) / share + batch;
}

// After the scan of the threads' counts.
fn found_before(plan: MeshletParams, thread: u32) -> u32 {
  return select(work[plan.first_count + max(thread, 1u) - 1u], 0u, thread == 0u);
}
