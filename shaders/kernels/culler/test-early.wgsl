// The test of `cull`, which knows no depth yet.
// #include ./test-instances.wgsl

const LATE = false;

fn is_hidden(box: CenteredBox) -> bool {
  return false;
}

// The late draws' arguments, five words each.
@group(0) @binding(10) var<storage, read_write> late_args: array<u32>;

// Starts a frame with occlusion. It is decided here, so that a late phase which was recorded but
// never ran leaves nothing hidden.
@compute @workgroup_size(64)
fn roll_history(@builtin(global_invocation_id) id: vec3u) {
  if 2u * id.x + 1u < arrayLength(&state.history) {
    let seen = atomicExchange(&state.history[2u * id.x + 1u], 0u);
    atomicStore(&state.history[2u * id.x], select(0xffffffffu, seen, state.counters.late_ran != 0u && view_params.draws_all_early == 0u));
  }
  if id.x < scene.mesh_count * LODS {
    late_args[id.x * 5u + 1u] = 0u;
  }
}
