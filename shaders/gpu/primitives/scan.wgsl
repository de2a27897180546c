// Replaces each number of a row by the sum up to and including it. One workgroup takes a row, as
// workgroups may not wait for each other.
// #include ./scan-lanes.wgsl

// Rows of equal length, one for each workgroup along y.
@group(0) @binding(0) var<storage, read_write> sums: array<vec4u>;

@compute @workgroup_size(128)
fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let lane = id.x;
  let row_length = arrayLength(&sums) / groups.y;
  let share = (row_length + SCAN_LANES - 1u) / SCAN_LANES;
  let first = id.y * row_length + lane * share;
  let end = min(first + share, (id.y + 1u) * row_length);

  var total = vec4u();
  for (var at = first; at < end; at++) {
    total += sums[at];
  }
  var before = total_before(lane, total.x + total.y + total.z + total.w);
  for (var at = first; at < end; at++) {
    let four = sums[at];
    let pairs = four + vec4u(0u, four.xyz);
    let running = before + pairs + vec4u(0u, 0u, pairs.xy);
    sums[at] = running;
    before = running.w;
  }
}
