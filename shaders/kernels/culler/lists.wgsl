// What the steps that turn masks into lists share.
// #include ./scene.wgsl
// #include ./view-state.wgsl

// The matrices are the caller's, so no cluster was ruled out.
override BORROWED: bool = false;

// A group holds up to 32 clusters, so the slots before one of them fit this many bits.
const PREFIX_BITS = 11u;

struct ListLayout {
  // The entries of one LOD in the output.
  lod_stride: u32,
  mesh_count: u32,
  cluster_count: u32,
  lanes: u32,
  frame: u32,
  tested: u32,
}

// A stretch of the output.
struct Room {
  first: u32,
  end: u32,
}

@group(0) @binding(0) var<uniform> list: ListLayout;
// For each cluster and LOD: its group, and how many visible slots precede it there.
@group(0) @binding(13) var<storage, read_write> prefixes: array<u32>;
// For each group and LOD: first its count, in `first`, and then where its ids go.
@group(0) @binding(14) var<storage, read_write> group_rooms: array<Room>;
@group(0) @binding(15) var<storage, read_write> ids: array<u32>;

fn listed_slots(cluster: u32, lod: u32) -> vec2u {
  let at = mask_index(cluster, lod);
  return vec2u(atomicLoad(&state.words[at]), atomicLoad(&state.words[at + 1u]));
}

// How many clusters may have a mask that is not empty.
fn survivor_count() -> u32 {
  return select(atomicLoad(&state.counters.survivors), list.cluster_count, BORROWED);
}

fn survivor(index: u32) -> u32 {
  if BORROWED {
    return index;
  }
  return atomicLoad(&state.words[index]);
}

// Where a cluster's ids go. `first` is in the LOD's own entries, and may be past `end`.
fn cluster_room(cluster: u32, lod: u32) -> Room {
  let prefix = prefixes[cluster * LODS + lod];
  let room = group_rooms[(prefix >> PREFIX_BITS) * LODS + lod];
  return Room(room.first + prefix % (1u << PREFIX_BITS), room.end);
}
