// Gives ids their slots, and slots their boxes.
// #include ./world-box.wgsl

const NO_ID = 0xffffffffu;

// Which ids an edit has: those in `indices`, those in a run of slots, or else a run of ids.
const LISTED = 1u;
const IN_SLOTS = 2u;

struct Edit {
  kind: u32,
  first: u32,
  count: u32,
  // For `flag_entries`.
  flags: u32,
}

@group(1) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(8) var<storage> indices: array<u32>;
// An entry and a place for each of the indices.
@group(0) @binding(9) var<storage> values: array<vec2u>;
// For each mesh, how far its slots have moved.
@group(1) @binding(2) var<storage> shifts: array<u32>;

// NO_ID for a hole, and for an index that a later one has superseded.
fn edited_id(ids: Edit, index: u32) -> u32 {
  if ids.kind == LISTED {
    return indices[index];
  }
  if ids.kind == IN_SLOTS {
    return id_in(ids.first + index);
  }
  return ids.first + index;
}

struct Load {
  count: u32,
  capacity: u32,
  base: u32,
  first_bit_word: u32,
}

@group(1) @binding(1) var<uniform> loading: Load;

// The ids' meshes wait where the slots' ids will be, in sixteen bits each, and then a bit each for
// being in use.
@compute @workgroup_size(64)
fn load_entries(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(loading.capacity, thread.x, groups.x);
  for (var id = share.first; id < share.end; id += SPREAD_STEP) {
    let mesh = (directory[id / 2u] >> (id % 2u * 16u)) & 0xffffu;
    let in_use = id < loading.count && ((directory[loading.first_bit_word + id / 32u] >> (id % 32u)) & 1u) != 0u;
    directory[scene.first_entry + id] = select(0u, loading.base + mesh, in_use);
    directory[scene.first_slot + id] = 0u;
  }
}

@compute @workgroup_size(64)
fn shift_slots(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(edit.count, thread.x, groups.x);
  for (var id = share.first; id < share.end; id += SPREAD_STEP) {
    if entry_of(id) != 0u {
      directory[scene.first_slot + id] += shifts[mesh_in(entry_of(id))];
    }
  }
}

// Adds, removes or changes the mesh of ids. The slot that one leaves becomes a hole.
@compute @workgroup_size(64)
fn relocate(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(edit.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = indices[index];
    if id == NO_ID {
      continue;
    }
    // Where the slots are about to be laid out anew, this one means nothing.
    let left = slot_of(id);
    if left < scene.cluster_count * CLUSTER_SIZE {
      directory[left] = 0u;
      atomicStore(&fresh[left / CLUSTER_SIZE], 0u);
    }
    let entry = values[index].x;
    directory[scene.first_entry + id] = entry;
    directory[scene.first_slot + id] = select(0u, mesh_slots[mesh_in(max(entry, 1u))].first + values[index].y + 1u, entry != 0u);
  }
}

// Says of a run of ids what is driven.
@compute @workgroup_size(64)
fn flag_entries(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(edit.count, thread.x, groups.x);
  for (var id = edit.first + share.first; id < edit.first + share.end; id += SPREAD_STEP) {
    if entry_of(id) != 0u {
      directory[scene.first_entry + id] = (mesh_in(entry_of(id)) + 1u) | edit.flags;
    }
  }
}

@compute @workgroup_size(64)
fn fill_slots(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let ids = edit;
  let share = spread(ids.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = edited_id(ids, index);
    if id != NO_ID && entry_of(id) != 0u {
      let slot = slot_of(id);
      directory[slot] = id + 1u;
      atomicStore(&fresh[slot / CLUSTER_SIZE], 0u);
    }
  }
}

@compute @workgroup_size(64)
fn make_boxes(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  // Copied once, or software adapters fetch them again for every instance.
  let ids = edit;
  let window = record_window;
  let share = spread(ids.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = edited_id(ids, index);
    if is_in_window(window, id) && entry_of(id) != 0u {
      store_world_box(id, load_matrix(window, id));
      if ids.kind == LISTED {
        atomicAnd(&fresh[slot_of(id) / CLUSTER_SIZE], ~FRESH_BOXES);
      }
    }
  }
}
