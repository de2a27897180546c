// The test of `cull`.
// #include ./bins.wgsl
// #include ./no-depth.wgsl
// #include ./test-instances.wgsl

@group(0) @binding(10) var<storage, read_write> late_bins: array<u32>;
@group(1) @binding(1) var<uniform> bin_count: u32;

// Starts a frame with occlusion. It is decided here, so that a late phase which was recorded but
// never ran leaves nothing hidden.
@compute @workgroup_size(64)
fn roll_history(@builtin(global_invocation_id) id: vec3u) {
  let has_history = state.counters.late_ran != 0u && view_params.draws_all_early == 0u;
  if 2u * id.x < view_params.history_words {
    let seen = atomicAnd(&state.history[2u * id.x + 1u], select(0u, 0xffffffffu, view_params.is_frozen != 0u));
    let early = select(seen, 0u, view_params.draws_all_late != 0u);
    atomicStore(&state.history[2u * id.x], select(0xffffffffu, early, has_history));
  }
  if id.x < bin_count {
    late_bins[count_word(id.x)] = 0u;
  }
  if id.x == 0u {
    state.counters.has_history = u32(has_history);
  }
}
