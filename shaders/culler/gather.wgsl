// Copies the matrices, or the caller's records, of the listed ids into the order of the list.
// #include ./bins.wgsl
// #include ./ranks.wgsl
// #include ../gpu/spread.wgsl
// #include ./scene/record-window.wgsl

override CAMERA_RELATIVE: bool = false;

struct Gather {
  eye_high: vec3f,
  // The entries that the bound part of the output holds, which are all of one LOD.
  first: u32,
  eye_low: vec3f,
  count: u32,
  lod: u32,
}

@group(1) @binding(1) var<uniform> gather: Gather;
@group(0) @binding(10) var<storage> ids: array<u32>;
@group(0) @binding(12) var<storage, read_write> gathered_matrices: array<vec4u>;
@group(0) @binding(13) var<storage, read_write> gathered_words: array<u32>;

// Each rank is an item for each of its copiers.
fn share_of_items(view: ViewParams, copiers: u32, thread: u32, groups: u32) -> Share {
  var ranks = IndexRange(listed_before(view, gather.lod), listed_before(view, gather.lod + 1u));
  if PACKED {
    ranks = IndexRange(0u, min(listed_before(view, LODS), view.max_visible));
  } else if view.is_sorted != 0u {
    ranks = IndexRange(0u, listed_before(view, LODS));
  }
  let share = spread((ranks.end - ranks.first) * copiers, thread, groups);
  return Share(ranks.first * copiers + share.first, ranks.first * copiers + share.end);
}

fn entry_at(view: ViewParams, rank: u32) -> u32 {
  if PACKED {
    return rank;
  }
  return work[view.first_listed + rank];
}

fn relative_translation(id: u32, column: vec4u) -> vec4u {
  let high = split_settled(bitcast<vec3f>(column.xyz) - gather.eye_high);
  let moved = bitcast<vec3u>(high + split_settled(translation_low(id) - gather.eye_low));
  return select(column, vec4u(moved, column.w), all(magnitude_bits(column) <= vec4u(MAX_MAGNITUDE_BITS)));
}

@compute @workgroup_size(64)
fn gather_matrices(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  // Copied once, or software adapters fetch them again for every instance.
  let view = view_params;
  let window = record_window;
  let output = gather;
  let copiers = copiers_of(4u);
  let share = share_of_items(view, copiers, thread.x, groups.x);
  for (var item = share.first; item < share.end; item += SPREAD_STEP) {
    let at = entry_at(view, item / copiers) - output.first;
    let id = ids[output.first + min(at, output.count - 1u)];
    if at < output.count && is_in_window(window, id) {
      let start = record_start(window, id) / 4u;
      var translation = columns[start + 3u];
      if CAMERA_RELATIVE {
        translation = relative_translation(id, translation);
      }
      for (var column = item % copiers; column < 4u; column += copiers) {
        gathered_matrices[4u * at + column] = select(columns[start + column], translation, column == 3u);
      }
    }
  }
}

@compute @workgroup_size(64)
fn gather_words(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let view = view_params;
  let window = record_window;
  let output = gather;
  let copiers = copiers_of(window.stride_words);
  let share = share_of_items(view, copiers, thread.x, groups.x);
  for (var item = share.first; item < share.end; item += SPREAD_STEP) {
    let at = entry_at(view, item / copiers) - output.first;
    let id = ids[output.first + min(at, output.count - 1u)];
    let words = select(0u, window.stride_words, at < output.count && is_in_window(window, id));
    for (var word = item % copiers; word < words; word += copiers) {
      gathered_words[at * words + word] = record_words[record_start(window, id) + word];
    }
  }
}
