// What a shader needs to know of one mesh's instances: see src/adapters/core/instance-range.ts.

struct CulledRange {
  // From the instances' space to the culler's.
  parent: mat4x4f,
  first_id: u32,
  count: u32,
}
