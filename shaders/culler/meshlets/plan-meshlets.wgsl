// The steps before and after the meshlets' test.
// #include ../bins.wgsl
// #include ./layout.wgsl

override IS_LATE: bool = false;

@group(0) @binding(11) var<storage, read_write> bins: array<u32>;

fn begin_meshlet_counters() {
  atomicStore(&state.counters.meshlets_outside, 0u);
  atomicStore(&state.counters.meshlets_facing_away, 0u);
  atomicStore(&state.counters.meshlets_held_back, 0u);
  atomicStore(&state.counters.meshlets_late, 0u);
  atomicStore(&state.counters.meshlets_visible, 0u);
  atomicStore(&state.counters.meshlets_overflow, 0u);
}

// A thread takes a source.
@compute @workgroup_size(64)
fn count_words(@builtin(global_invocation_id) id: vec3u) {
  let plan = meshlet_params;
  if !IS_LATE && id.x == 0u {
    begin_meshlet_counters();
  }
  if id.x >= plan.sources {
    return;
  }
  let source = source_at(plan, id.x);
  let ranks = ranks_of_bin(view_params, source.bin / LODS, source.bin % LODS);
  let each = (source.count + 31u) / 32u;
  let words = min(ranks.end - ranks.first, 2u * MAX_WORDS / max(each, 1u)) * each;
  work[plan.first_rank + id.x] = ranks.first;
  work[plan.first_sum + id.x] = words >> LOW_BITS;
  work[plan.first_sum + plan.sums_stride + id.x] = words % (1u << LOW_BITS);
  if IS_LATE || ranks.end == ranks.first {
    return;
  }
  if source.is_lacking {
    atomicAdd(&state.counters.overflow, ranks.end - ranks.first);
  } else {
    atomicAdd(&state.counters.visible[source.bin % LODS], ranks.end - ranks.first);
  }
}

// A thread takes a batch.
@compute @workgroup_size(64)
fn write_batches(@builtin(global_invocation_id) id: vec3u) {
  let view = view_params;
  let plan = meshlet_params;
  if id.x >= plan.batches {
    return;
  }
  let share = words_a_thread(plan);
  let before = found_before(plan, first_thread_of(plan, id.x, share));
  let found = found_before(plan, first_thread_of(plan, id.x + 1u, share)) - before;
  let taken = select(0u, min(before, view.max_visible), PACKED);
  let drawn = min(found, view.max_visible - taken);
  bins[id.x * BIN_WORDS] = select(id.x * view.range_step, taken, PACKED);
  bins[count_word(id.x)] = drawn;
  // It is an estimate, and must not wrap.
  let untested = select(0u, 32u * (clamp(words_before(plan, plan.sources), MAX_WORDS, 8u * MAX_WORDS) - MAX_WORDS), id.x == 0u);
  atomicAdd(&state.counters.meshlets_visible, drawn);
  atomicAdd(&state.counters.meshlets_overflow, found - drawn + untested);
  if IS_LATE {
    atomicAdd(&state.counters.meshlets_late, found);
  }
}
