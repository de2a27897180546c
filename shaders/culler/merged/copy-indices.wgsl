// Step 3 of a merge, after the scan: copies the indices, and writes the arguments of the draws.
// #include ./numbering.wgsl
// #include ../../gpu/spread.wgsl

// For each draw: the early arguments, the late ones, and how many indices its batch has drawn early.
const DRAW_WORDS = 11u;
const LATE_ARGS = 5u;
const EARLY_COUNT = 10u;

// One dispatch has one buffer of the output, and one binding's worth of the source.
struct Copy {
  first_output: u32,
  // Of every buffer but the last.
  output_length: u32,
  first_source_word: u32,
  // 0 in all dispatches but one.
  draw_count: u32,
  // The late indices follow the early ones, so that both can be drawn again.
  is_late: u32,
}

@group(1) @binding(1) var<uniform> copy: Copy;
@group(0) @binding(4) var<storage> source: array<u32>;
@group(0) @binding(5) var<storage, read_write> merged: array<u32>;
@group(0) @binding(6) var<storage, read_write> args: array<u32>;

// The instance that a thread is copying from.
struct Cursor {
  // In the sequence.
  first: u32,
  end: u32,
  // In the output: where its first index goes, and where its batch's part ends.
  place: u32,
  limit: u32,
  span: IndexSpan,
  index_bytes: u32,
  is_mirrored: bool,
}

fn numbered_before(block_index: u32) -> u32 {
  return select(numbers[max(block_index, 1u) - 1u], 0u, block_index == 0u);
}

// In the output.
fn start_of(batch: Batch) -> u32 {
  if copy.is_late != 0u {
    return batch.start + args[batch.first_draw * DRAW_WORDS + EARLY_COUNT];
  }
  return batch.start;
}

// `from_block` is not after it. Most often it is that one.
fn block_with(number: u32, from_block: u32) -> u32 {
  var low = from_block;
  var high = select(numbering.block_count - 1u, low, numbers[low] > number);
  while low < high {
    let middle = (low + high) / 2u;
    if numbers[middle] > number {
      high = middle;
    } else {
      low = middle + 1u;
    }
  }
  return low;
}

fn cursor_at(number: u32, block_index: u32) -> Cursor {
  let before = numbered_before(block_index);
  var entry = 0u;
  for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
    entry += select(0u, stride, before + numbers[entry_index(block_index, entry + stride - 1u)] <= number);
  }
  let end = before + numbers[entry_index(block_index, entry)];
  let instance = numbers[entry_index(block_index, entry) + 1u];
  let id = extractBits(instance, 0u, ENTRY_ID_BITS);
  let span = spans[id * numbering.spans_an_id + extractBits(instance, ENTRY_ID_BITS, 3u)];
  let batch = batches[batch_of[block_index]];
  let first = end - span.count;
  let place = start_of(batch) + first - numbered_before(batch.first_block);
  return Cursor(first, end, place, batch.start + batch.room, span, batch.index_bytes, instance >= MIRRORED);
}

fn copy_index(cursor: Cursor, number: u32) {
  let within = number - cursor.first;
  let corner = select(0u, within % 3u, cursor.is_mirrored);
  // The first corner stays, as flat shading reads that one.
  var index = cursor.span.first + within - corner + (3u - corner) % 3u;
  if cursor.index_bytes != 0u {
    let is_short = cursor.index_bytes == 2u;
    let word = select(index, index / 2u, is_short) - copy.first_source_word;
    if word >= arrayLength(&source) {
      return;
    }
    index = select(source[word], (source[word] >> (index % 2u * 16u)) & 0xffffu, is_short);
  }
  let place = cursor.place + within;
  if place < cursor.limit && place - copy.first_output < min(copy.output_length, arrayLength(&merged)) {
    merged[place - copy.first_output] = index + cursor.span.base_vertex;
  }
}

fn write_args(draw: u32) {
  let batch = batches[batch_of[numbering.block_count + draw]];
  let start = start_of(batch);
  let listed = numbered_before(batch.end_block) - numbered_before(batch.first_block);
  let end = min(start + listed, batch.start + batch.room);
  let buffer_start = (batch.start / copy.output_length + draw - batch.first_draw) * copy.output_length;
  let first = clamp(start, buffer_start, buffer_start + copy.output_length);
  let count = clamp(end, first, buffer_start + copy.output_length) - first;
  let at = draw * DRAW_WORDS + select(0u, LATE_ARGS, copy.is_late != 0u);
  args[at] = count;
  args[at + 1u] = 1u;
  args[at + 2u] = select(first - buffer_start, 0u, count == 0u);
  if copy.is_late == 0u {
    args[at + LATE_ARGS] = 0u;
    args[at + EARLY_COUNT] = end - start;
  }
}

@compute @workgroup_size(64)
fn copy_indices(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let share = spread(numbered_before(numbering.block_count), thread.x, groups.x);
  var block_index = 0u;
  for (var number = share.first; number < share.end;) {
    block_index = block_with(number, block_index);
    let cursor = cursor_at(number, block_index);
    let end = clamp(cursor.end, number + 1u, share.end);
    for (; number < end; number += SPREAD_STEP) {
      copy_index(cursor, number);
    }
  }
  for (var draw = thread.x; draw < copy.draw_count; draw += groups.x * 64u) {
    write_args(draw);
  }
}
