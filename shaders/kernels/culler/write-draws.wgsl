// Step 3 of a cull, after the scan: writes the ids, and with further threads the draws' arguments.
// #include ./ranks.wgsl

override IS_LATE: bool = false;

const ARGS_WORDS = 5u;

@group(0) @binding(10) var<storage, read_write> ids: array<u32>;
// Mesh by mesh, with LODS draws each. Then, for reading back, where each mesh's room started.
@group(0) @binding(11) var<storage, read_write> args: array<u32>;

fn emit(lod_start: u32, entry: u32, id: u32) {
  ids[lod_start + entry] = id;
}

fn write_args(view: ViewParams, mesh: u32) {
  let slots = mesh_slots[mesh];
  let room = room_of(view, mesh);
  args[scene.mesh_count * LODS * ARGS_WORDS + mesh] = room.first;
  for (var lod = 0u; lod < LODS; lod++) {
    let count = rank_of(view, lod, slots.end) - rank_of(view, lod, slots.first);
    let drawn = min(count, room.end - room.first);
    args[(mesh * LODS + lod) * ARGS_WORDS + 1u] = drawn;
    if drawn != 0u {
      atomicAdd(&state.counters.visible[lod], drawn);
    }
    if count > drawn {
      atomicAdd(&state.counters.overflow, count - drawn);
    }
    if IS_LATE && count != 0u {
      atomicAdd(&state.counters.late, count);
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
    emit_group(view, lod, id.x);
  }
  for (var mesh = id.x - listing; mesh < scene.mesh_count; mesh += scene.mesh_count) {
    write_args(view, mesh);
    if !IS_LATE && mesh == 0u {
      finish_counters(view);
    }
  }
}
