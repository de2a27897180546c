// The instances, as the CPU lays them out: slots in clusters of 64, each of one mesh.
// #include ../lib/bits.wgsl
// #include ../lib/plane-test.wgsl

// Slot centres have low parts, and are measured from the camera.
override PRECISE: bool = false;
// Most slots are holes, so boxes are stored by id instead.
override SPARSE: bool = false;
// The most LODs that a mesh has.
override LODS: u32 = 1u;

const CLUSTER_SIZE = 64u;
// Threads that share a cluster, taking its slots in turn so that neighbours read neighbours.
override LANES: u32 = 4u;
// An invalid instance is stored as a box of at least this size, which touches every frustum.
const INVALID_EXTENT = 0x1p62f;

struct Cluster {
  min: vec3f,
  // Of the spheres round its instances' boxes.
  least_radius: f32,
  max: vec3f,
  greatest_radius: f32,
  // A bit for each slot in use.
  live: vec2u,
  // The layers that some instance has, and those that all have.
  some_layers: u32,
  all_layers: u32,
  mesh: u32,
  
}

// A world box, already padded for the rounding of the tests.
struct SlotBox {
  center_x: f32,
  center_y: f32,
  center_z: f32,
  extent_x: f32,
  extent_y: f32,
  extent_z: f32,
}

struct SlotTag {
  id: u32,
  layers: u32,
}

// What narrowing a position to f32 lost.
struct LowPart {
  x: f32,
  y: f32,
  z: f32,
}

struct MeshRecord {
  // Enclosing the mesh, with extents of INVALID_EXTENT if it is invalid and negative if it is empty.
  center: vec3f,
  lod_count: u32,
  extents: vec3f,
  // Thresholds are the inverse of a size in pixels, rather than a distance.
  by_size: u32,
  // A LOD is used up to its threshold.
  first_thresholds: vec4f,
  last_thresholds: vec4f,
}

@group(0) @binding(1) var<storage> clusters: array<Cluster>;
@group(0) @binding(2) var<storage> meshes: array<MeshRecord>;
@group(0) @binding(3) var<storage> slot_boxes: array<SlotBox>;
@group(0) @binding(4) var<storage> slot_lows: array<LowPart>;
@group(0) @binding(5) var<storage> slot_tags: array<SlotTag>;

fn slot_box(slot: u32, origin: vec3f) -> CenteredBox {
  if SPARSE {
    return stored_box(slot_tags[slot].id, origin);
  }
  return stored_box(slot, origin);
}

fn stored_box(index: u32, origin: vec3f) -> CenteredBox {
  let stored = slot_boxes[index];
  let center = vec3f(stored.center_x, stored.center_y, stored.center_z);
  let extents = vec3f(stored.extent_x, stored.extent_y, stored.extent_z);
  if !PRECISE {
    return CenteredBox(center, extents);
  }
  let part = slot_lows[index];
  let low = vec3f(part.x, part.y, part.z);
  let shift = split_settled(center - origin);
  return CenteredBox(split_settled(shift + low), extents + rounding_pad(abs(shift) + abs(low)));
}

// Padded as its slots are, and as much again, so that it never disagrees with them by rounding.
fn cluster_box(low: vec3f, high: vec3f, origin: vec3f) -> CenteredBox {
  let bounds = Aabb(split_settled(low - origin), split_settled(high - origin));
  return padded_box(bounds, 2.0 * max(abs(bounds.min), abs(bounds.max)));
}

// A lane's slots in either half of a cluster.
fn lane_slots(lane: u32) -> u32 {
  return (0xffffffffu / ((1u << LANES) - 1u)) << lane;
}

fn is_invalid(box: CenteredBox) -> bool {
  return box.extents.x >= 0.5 * INVALID_EXTENT;
}

fn count_bits(mask: vec2u) -> u32 {
  let counts = countOneBits(mask);
  return counts.x + counts.y;
}
