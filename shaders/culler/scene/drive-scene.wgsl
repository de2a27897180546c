// Takes driven instances from the caller's buffers into the scene, in each cull. The flags are read
// when the commands run, so a run that has been released by then is left alone.
// #include ./world-box.wgsl

// The scene has matrices of its own, from which the caller's shaders draw.
override KEEPS_MATRICES: bool = false;

struct Kept {
  first_column: u32,
}

@group(1) @binding(0) var<uniform> kept: Kept;
@group(0) @binding(8) var<storage, read_write> kept_columns: array<vec4u>;

fn keep_matrix(id: u32, at: u32, matrix: RawMatrix) {
  kept_columns[at] = matrix.x;
  kept_columns[at + 1u] = matrix.y;
  kept_columns[at + 2u] = matrix.z;
  kept_columns[at + 3u] = matrix.w;
  if PRECISE {
    lows[scene.cluster_count * CLUSTER_SIZE + id] = LowPart();
  }
}

@compute @workgroup_size(64)
fn take_matrices(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  // Copied once, or software adapters fetch them again for every instance.
  let window = record_window;
  let first_column = kept.first_column;
  let share = spread(window.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = window.first_id + index;
    if entry_of(id) >= DRIVEN {
      let matrix = load_matrix(window, id);
      if KEEPS_MATRICES {
        keep_matrix(id, first_column + index * 4u, matrix);
      }
      store_world_box(id, matrix);
    }
  }
}

@compute @workgroup_size(64)
fn take_bounds(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let window = record_window;
  let share = spread(window.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = window.first_id + index;
    if entry_of(id) >= DRIVEN {
      for (var word = 0u; word < 6u; word++) {
        let bits = record_words[record_start(window, id) + word];
        // With -0 for 0, no box is taken for the lack of one.
        own_bounds[id * 6u + word] = select(bits, SIGN_BIT, bits == 0u);
      }
    }
  }
}

@compute @workgroup_size(64)
fn take_layers(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let window = record_window;
  let share = spread(window.count, thread.x, groups.x);
  for (var index = share.first; index < share.end; index += SPREAD_STEP) {
    let id = window.first_id + index;
    if ((entry_of(id) & DRIVEN_LAYERS) != 0u) {
      directory[scene.first_layers + id] = record_words[record_start(window, id)] ^ 1u;
    }
  }
}
