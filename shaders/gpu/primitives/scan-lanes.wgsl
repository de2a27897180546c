// A scan over the threads of one workgroup.

const SCAN_LANES = 128u;
const SCAN_TEAM = 16u;

var<workgroup> lane_totals: array<u32, 128>;
var<workgroup> team_totals: array<u32, 8>;

// The sum of the totals of the lanes before this one. All lanes must call it together.
fn total_before(lane: u32, total: u32) -> u32 {
  lane_totals[lane] = total;
  workgroupBarrier();

  var before = 0u;
  for (var other = lane - lane % SCAN_TEAM; other < lane; other++) {
    before += lane_totals[other];
  }
  if lane % SCAN_TEAM == SCAN_TEAM - 1u {
    team_totals[lane / SCAN_TEAM] = before + total;
  }
  workgroupBarrier();

  for (var team = 0u; team < lane / SCAN_TEAM; team++) {
    before += team_totals[team];
  }
  return before;
}
