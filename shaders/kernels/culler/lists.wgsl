// What the steps that turn masks into lists share.
// #include ./scene.wgsl
// #include ./view-state.wgsl

// Instances were tested by id, so no cluster was ruled out.
override BY_ID: bool = false;

const ONLY_PHASE = 0u;
const EARLY_PHASE = 1u;
const LATE_PHASE = 2u;
override PHASE: u32 = ONLY_PHASE;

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

// Whether a late phase has run since the last cull, then two words a cluster: the slots that it saw.
@group(0) @binding(28) var<storage, read_write> seen: array<atomic<u32>>;

fn seen_index(cluster: u32) -> u32 {
  return 1u + 2u * cluster;
}

fn open_index(index: u32) -> u32 {
  return list.cluster_count + seen_index(list.cluster_count) + index;
}

fn load_slots(at: u32) -> vec2u {
  return vec2u(atomicLoad(&state.words[at]), atomicLoad(&state.words[at + 1u]));
}

fn passed_slots(cluster: u32, lod: u32) -> vec2u {
  return load_slots(mask_index(cluster, lod));
}

// The history is only a guess at what will be seen: whatever it says, a slot goes to one phase.
fn listed_slots(cluster: u32, lod: u32) -> vec2u {
  let passed = passed_slots(cluster, lod);
  if PHASE == ONLY_PHASE {
    return passed;
  }
  // With no late phase behind it, nothing is known to be hidden.
  let has_history = atomicLoad(&state.words[list.cluster_count]) != 0u;
  let early = select(~vec2u(), load_slots(list.cluster_count + seen_index(cluster)), has_history);
  if PHASE == EARLY_PHASE {
    return passed & early;
  }
  let at = seen_index(cluster);
  return passed & ~early & vec2u(atomicLoad(&seen[at]), atomicLoad(&seen[at + 1u]));
}

// How many clusters may have a mask that is not empty.
fn survivor_count() -> u32 {
  return select(atomicLoad(&state.counters.survivors), list.cluster_count, BY_ID);
}

fn survivor(index: u32) -> u32 {
  if BY_ID {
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
