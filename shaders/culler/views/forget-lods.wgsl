// Clears the LOD that hysteresis remembers, for ids that were removed.
// #include ../../gpu/spread.wgsl

struct Forgetting {
  count: u32,
}

@group(1) @binding(0) var<uniform> forgetting: Forgetting;
@group(0) @binding(0) var<storage> indices: array<u32>;
// As in classify-instances.wgsl.
@group(0) @binding(1) var<storage, read_write> lod_history: array<atomic<u32>>;

@compute @workgroup_size(64)
fn forget_lods(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(forgetting.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    // An index that was superseded is past the end too.
    let id = indices[index];
    if id / 8u < arrayLength(&lod_history) {
      atomicAnd(&lod_history[id / 8u], ~(15u << (id % 8u * 4u)));
    }
  }
}
