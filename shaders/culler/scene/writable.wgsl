// The scene, for kernels that change it.
// #include ./layout.wgsl
// #include ../../gpu/spread.wgsl

const FRESH_BOXES = 1u;
const FRESH_MEMBERS = 2u;

@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> directory: array<u32>;
@group(0) @binding(5) var<storage, read_write> slot_boxes: array<SlotBox>;
@group(0) @binding(6) var<storage, read_write> lows: array<LowPart>;
// For each cluster, what its node is still right about.
@group(0) @binding(7) var<storage, read_write> fresh: array<atomic<u32>>;
// For each id, a min and a max of its own. Six zeros stand for those of its mesh.
@group(0) @binding(12) var<storage, read_write> own_bounds: array<u32>;

// Some id may have bounds of its own.
override OWN_BOUNDS: bool = false;

// In the form of a MeshRecord's.
fn local_box(id: u32, mesh: u32) -> CenteredBox {
  let of_mesh = CenteredBox(meshes[mesh].center, meshes[mesh].extents);
  if !OWN_BOUNDS {
    return of_mesh;
  }
  let at = id * 6u;
  let low = vec3u(own_bounds[at], own_bounds[at + 1u], own_bounds[at + 2u]);
  let high = vec3u(own_bounds[at + 3u], own_bounds[at + 4u], own_bounds[at + 5u]);
  if all((low | high) == vec3u()) {
    return of_mesh;
  }
  let empty = corners_are_empty(low, high);
  if empty || !columns_are_valid(vec4u(low, 0u), vec4u(high, 0u), vec4u(), vec4u()) {
    return CenteredBox(vec3f(), vec3f(select(INVALID_EXTENT, -1.0, empty)));
  }
  let own = Aabb(bitcast<vec3f>(low), bitcast<vec3f>(high));
  return CenteredBox(split_settled(0.5 * (own.min + own.max)), split_settled(0.5 * (own.max - own.min)));
}
