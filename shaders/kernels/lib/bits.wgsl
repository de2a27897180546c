// The index of the lowest set bit. firstTrailingBit is a long polyfill in some compilers.
fn lowest_bit(bits: u32) -> u32 {
  return countOneBits(~bits & (bits - 1u));
}
