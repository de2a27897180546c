// What a shader needs to know of one mesh's instances: see src/adapters/core/range-uniform.ts.

struct CulledRange {
  // From the instances' space to the culler's.
  parent: mat4x4f,
  first_id: u32,
  count: u32,
  // The culler takes the mesh for the unit box. Its real one is then that below, grown by `reach`.
  has_box: u32,
  reach: f32,
  // As `ordered_bits`.
  low: vec3i,
  high: vec3i,
}
