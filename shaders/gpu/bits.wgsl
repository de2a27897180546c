// The index of the lowest set bit, read from a float's exponent. firstTrailingBit and countOneBits
// are long sequences on software adapters.
fn lowest_bit(bits: u32) -> u32 {
  return ((bitcast<u32>(f32(bitcast<i32>(bits & (~bits + 1u)))) >> 23u) & 0xffu) - 127u;
}
