// For reading back: the drawn ids as a bit mask.

struct DrawnLayout {
  mesh_count: u32,
  lod_stride: u32,
  totals_stride: u32,
}

@group(1) @binding(0) var<uniform> drawn: DrawnLayout;
// As in output.wgsl.
@group(0) @binding(0) var<storage> bins: array<u32>;
@group(0) @binding(1) var<storage> ids: array<u32>;
// For each LOD and mesh: its count, and after the scan those of the meshes before it too.
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;
@group(0) @binding(3) var<storage, read_write> bits: array<atomic<u32>>;

// In a view with ranges, workgroup row y takes LOD y.
@compute @workgroup_size(64)
fn copy_counts(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  if id.x < drawn.mesh_count {
    totals[id.y * drawn.totals_stride + id.x] = bins[(id.x * groups.y + id.y) * 5u + 1u];
  }
}

// Threads share the instances evenly, however those are shared among the meshes.
@compute @workgroup_size(64)
fn mark_drawn(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let row = id.y * drawn.totals_stride;
  let last = drawn.mesh_count - 1u;
  for (var rank = id.x; rank < totals[row + last]; rank += groups.x * 64u) {
    var mesh = 0u;
    var before = 0u;
    for (var step = 1u << firstLeadingBit(drawn.mesh_count); step > 0u; step /= 2u) {
      let total = totals[row + min(mesh + step - 1u, last)];
      mesh += select(0u, step, total <= rank);
      before = select(before, total, total <= rank);
    }
    let range = bins[drawn.mesh_count * groups.y * 5u + mesh];
    let listed = ids[id.y * drawn.lod_stride + range + rank - before];
    atomicOr(&bits[listed / 32u], 1u << (listed % 32u));
  }
}

struct Runs {
  first_bin: u32,
  entry_words: u32,
}

@group(1) @binding(1) var<uniform> runs: Runs;

// In other views, a row takes a bin of two words.
@compute @workgroup_size(64)
fn mark_runs(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let at = (runs.first_bin + id.y) * 2u;
  for (var entry = bins[at] + id.x; entry < bins[at] + bins[at + 1u]; entry += groups.x * 64u) {
    let listed = ids[entry * runs.entry_words];
    atomicOr(&bits[listed / 32u], 1u << (listed % 32u));
  }
}
