// A bin is what a mesh and LOD lists, or a batch of meshlets. In a view with ranges it has five words:
// the arguments of its first draw. Otherwise it has two: its first entry, and its count.

// The draws share one list, without gaps.
override PACKED: bool = false;
override BIN_WORDS: u32 = 5u;

const ARGS_WORDS = 5u;

fn count_word(bin: u32) -> u32 {
  return bin * BIN_WORDS + 1u;
}
