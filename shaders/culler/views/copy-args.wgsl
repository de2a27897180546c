// Gives the draws of a table what their bins say. A thread takes a draw.
// #include ../bins.wgsl

// Five words a draw, and then for each its bin times two, plus one if it is indexed.
@group(0) @binding(0) var<storage, read_write> table: array<u32>;
@group(0) @binding(1) var<storage> bins: array<u32>;

@compute @workgroup_size(64)
fn copy_args(@builtin(global_invocation_id) id: vec3u) {
  let draws = arrayLength(&table) / (ARGS_WORDS + 1u);
  if id.x >= draws {
    return;
  }
  let source = table[draws * ARGS_WORDS + id.x];
  table[id.x * ARGS_WORDS + 1u] = bins[count_word(source / 2u)];
  if PACKED {
    table[id.x * ARGS_WORDS + 3u + source % 2u] = bins[source / 2u * BIN_WORDS];
  }
}
