// Gives ids their slots, and slots their boxes.
// #include ./matrix-window.wgsl
// #include ./writable.wgsl

// Covers a translation that is held as two f32: a cull pads for its distance from the camera.
const SPLIT_PAD = 0x1p-43f;
const SUPERSEDED = 0xffffffffu;

struct Edit {
  count: u32,
  // The ids are those in `indices`. Otherwise they run from `first_id`.
  listed: u32,
  first_id: u32,
  // Whether boxes are made for the driven ids, or for the others.
  driven: u32,
}

@group(1) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(8) var<storage> indices: array<u32>;
// An entry and a place for each of the indices.
@group(0) @binding(9) var<storage> values: array<vec2u>;

fn edited_id(ids: Edit, index: u32) -> u32 {
  if ids.listed != 0u {
    return indices[index];
  }
  return ids.first_id + index;
}

struct Load {
  count: u32,
  capacity: u32,
  base: u32,
}

@group(1) @binding(1) var<uniform> loading: Load;

// The ids' meshes wait where their places will be, in sixteen bits each.
@compute @workgroup_size(64)
fn load_entries(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(loading.capacity, thread.x, groups.x);
  for (var id = share.first; id < share.end; id += SPREAD_STEP) {
    let mesh = (directory[scene.first_place + id / 2u] >> (id % 2u * 16u)) & 0xffffu;
    directory[scene.first_entry + id] = select(0u, loading.base + mesh, id < loading.count);
  }
}

// Adds, removes or changes the mesh of ids. The slot that one leaves becomes a hole.
@compute @workgroup_size(64)
fn relocate(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(edit.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = indices[index];
    if id == SUPERSEDED {
      continue;
    }
    let entry = entry_of(id);
    let slot = slot_of(id, entry);
    // Where the slots are about to be laid out anew, this one means nothing.
    if entry != 0u && slot < scene.cluster_count * CLUSTER_SIZE {
      directory[slot] = 0u;
      atomicStore(&fresh[slot / CLUSTER_SIZE], 0u);
    }
    directory[scene.first_entry + id] = values[index].x;
    directory[scene.first_place + id] = values[index].y;
  }
}

@compute @workgroup_size(64)
fn fill_slots(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let ids = edit;
  let share = spread(ids.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = edited_id(ids, index);
    if id != SUPERSEDED && entry_of(id) != 0u {
      let slot = slot_of(id, entry_of(id));
      directory[slot] = id + 1u;
      atomicStore(&fresh[slot / CLUSTER_SIZE], 0u);
    }
  }
}

// The pads are those of docs/guarantee.md.
fn store_world_box(slot: u32, id: u32, matrix: RawMatrix, mesh: CenteredBox) {
  let linear = mat3x3f(bitcast<vec3f>(matrix.x.xyz), bitcast<vec3f>(matrix.y.xyz), bitcast<vec3f>(matrix.z.xyz));
  let absolute = mat3x3f(abs(linear[0]), abs(linear[1]), abs(linear[2]));
  let translation = bitcast<vec3f>(matrix.w.xyz);
  let local_size = absolute * (abs(mesh.center) + mesh.extents);
  let size = local_size + abs(translation);
  let valid = columns_are_valid(matrix.x, matrix.y, matrix.z, matrix.w)
    && max(max(size.x, size.y), max(size.z, mesh.extents.x)) <= 0x1p40f;
  let local = split_settled(linear * mesh.center + translation_low(id));
  let center = select(vec3f(), split_settled(translation + local), valid);
  var pad = rounding_pad(size);
  if PRECISE {
    let low = select(vec3f(), split_settled(translation - center) + local, valid);
    lows[slot] = LowPart(low.x, low.y, low.z);
    pad = rounding_pad(local_size) + SPLIT_PAD * abs(translation);
  }
  let extents = select(vec3f(INVALID_EXTENT), absolute * mesh.extents + pad, valid);
  slot_boxes[slot] = SlotBox(center.x, center.y, center.z, extents.x, extents.y, extents.z);
}

@compute @workgroup_size(64)
fn make_boxes(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  // Copied once, or software adapters fetch them again for every instance.
  let ids = edit;
  let window = matrix_window;
  let share = spread(ids.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = edited_id(ids, index);
    if !is_in_window(window, id) {
      continue;
    }
    let entry = entry_of(id);
    if entry != 0u && u32(entry >= DRIVEN) == ids.driven {
      let slot = slot_of(id, entry);
      let mesh = mesh_in(entry);
      store_world_box(slot, id, load_matrix(window, id), CenteredBox(meshes[mesh].center, meshes[mesh].extents));
      if ids.listed != 0u {
        atomicAnd(&fresh[slot / CLUSTER_SIZE], ~FRESH_BOXES);
      }
    }
  }
}
