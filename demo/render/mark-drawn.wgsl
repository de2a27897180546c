// Flags the instances of one draw, so that an observer can show the others as culled.

@group(0) @binding(0) var<storage> count: u32;
@group(0) @binding(1) var<storage> ids: array<u32>;
@group(0) @binding(2) var<storage, read_write> is_drawn: array<u32>;

@compute @workgroup_size(64)
fn mark(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var index = thread.x; index < count; index += groups.x * 64u) {
    is_drawn[ids[index]] = 1u;
  }
}
