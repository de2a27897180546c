// Replaces each number of a row by the sum up to and including it. One workgroup takes a row, as
// workgroups may not wait for each other.

const SCAN_LANES = 128u;
const SCAN_TEAM = 16u;

// Rows of equal length, one for each workgroup along y.
@group(0) @binding(0) var<storage, read_write> sums: array<vec4u>;

var<workgroup> lane_totals: array<u32, 128>;
var<workgroup> team_totals: array<u32, 8>;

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
  lane_totals[lane] = total.x + total.y + total.z + total.w;
  workgroupBarrier();

  var before = 0u;
  for (var other = lane - lane % SCAN_TEAM; other < lane; other++) {
    before += lane_totals[other];
  }
  if lane % SCAN_TEAM == SCAN_TEAM - 1u {
    team_totals[lane / SCAN_TEAM] = before + lane_totals[lane];
  }
  workgroupBarrier();

  for (var team = 0u; team < lane / SCAN_TEAM; team++) {
    before += team_totals[team];
  }
  for (var at = first; at < end; at++) {
    let four = sums[at];
    let pairs = four + vec4u(0u, four.xyz);
    let running = before + pairs + vec4u(0u, 0u, pairs.xy);
    sums[at] = running;
    before = running.w;
  }
}
