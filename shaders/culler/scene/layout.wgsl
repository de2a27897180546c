// The instances on the GPU. Each has a slot. Slots lie mesh by mesh, in spatial order; 64 of them
// are a cluster, and a few clusters a group. Include readable.wgsl or writable.wgsl, not this.
// #include ../../gpu/bits.wgsl
// #include ../../gpu/plane-test.wgsl

// Centres have low parts, and are measured from the camera.
override PRECISE: bool = false;
override GROUP_CLUSTERS: u32 = 4u;

const CLUSTER_SIZE = 64u;
// An invalid instance is stored as a box of this size, which touches every frustum. An empty one
// has the negative of it, which touches none.
const INVALID_EXTENT = 0x1p62f;
const MIXED_MESHES = 0xffffffffu;
// In an id's entry: its matrix is the caller's, and may change at any time.
const DRIVEN = 0x80000000u;
// So are its layers.
const DRIVEN_LAYERS = 0x40000000u;

struct SceneLayout {
  cluster_count: u32,
  mesh_count: u32,
  // Where the directory's parts by id start.
  first_entry: u32,
  first_slot: u32,
  first_layers: u32,
}

// What holds for a cluster or a group. With no instance, min is over max.
struct Node {
  min: vec3f,
  // Of the spheres round its instances' boxes.
  least_radius: f32,
  max: vec3f,
  greatest_radius: f32,
  // A bit for each slot of a cluster that can be drawn.
  live: vec2u,
  // The layers that some instance has, and those that all have.
  some_layers: u32,
  all_layers: u32,
  mesh: u32,
  has_driven: u32,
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

struct IndexRange {
  first: u32,
  end: u32,
}

@group(0) @binding(0) var<uniform> scene: SceneLayout;
@group(0) @binding(1) var<storage> meshes: array<MeshRecord>;
@group(0) @binding(2) var<storage> mesh_slots: array<IndexRange>;

// The directory is four arrays in one binding, as a kernel gets only eight. In each, zero is how a
// slot or an id starts. First, for each slot: its id plus one.
fn id_in(slot: u32) -> u32 {
  return directory[slot] - 1u;
}

// For each id: its mesh plus one, and perhaps the flags above.
fn entry_of(id: u32) -> u32 {
  return directory[scene.first_entry + id];
}

fn mesh_in(entry: u32) -> u32 {
  return (entry & ~(DRIVEN | DRIVEN_LAYERS)) - 1u;
}

// For each id: its slot plus one.
fn slot_of(id: u32) -> u32 {
  return directory[scene.first_slot + id] - 1u;
}

// For each id: its layers, with the first one inverted.
fn layers_of(id: u32) -> u32 {
  return directory[scene.first_layers + id] ^ 1u;
}

fn low_part(index: u32) -> vec3f {
  if !PRECISE {
    return vec3f();
  }
  let part = lows[index];
  return vec3f(part.x, part.y, part.z);
}

// In `lows`, the ids' translations follow the slots' centres.
fn translation_low(id: u32) -> vec3f {
  return low_part(scene.cluster_count * CLUSTER_SIZE + id);
}

fn stored_box(slot: u32) -> CenteredBox {
  let box = slot_boxes[slot];
  return CenteredBox(vec3f(box.center_x, box.center_y, box.center_z), vec3f(box.extent_x, box.extent_y, box.extent_z));
}

fn is_invalid(box: CenteredBox) -> bool {
  return box.extents.x >= 0.5 * INVALID_EXTENT;
}
