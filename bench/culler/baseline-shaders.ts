// What users write by hand. None has a pad, layers or a fixed order.

export const EXPERT_WORKGROUP = 256;

/** `distances` are where each LOD but the last ends. */
const common = (distances: readonly number[]): string => `
  const LODS = ${distances.length + 1}u;
  struct Camera { planes: array<vec4f, 6>, eye: vec3f }
  struct Args {
    index_count: u32,
    instance_count: atomic<u32>,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
  }

  @group(0) @binding(0) var<uniform> camera: Camera;
  @group(0) @binding(1) var<storage, read_write> args: array<Args>;
  @group(0) @binding(2) var<storage, read_write> visible: array<u32>;

  fn reaches(plane: vec4f, center: vec3f, extents: vec3f) -> bool {
    return dot(plane.xyz, center) + dot(abs(plane.xyz), extents) >= plane.w;
  }

  // Unrolled and without branches, which software adapters run faster than a loop.
  fn is_visible(center: vec3f, extents: vec3f) -> bool {
    return ${[0, 1, 2, 3, 4, 5].map((plane) => `reaches(camera.planes[${plane}], center, extents)`).join(' & ')};
  }

  fn lod_of(center: vec3f, extents: vec3f) -> u32 {
    let away = length(max(abs(center - camera.eye) - extents, vec3f()));
    return ${['0u', ...distances.map((distance) => `u32(away > ${distance})`)].join(' + ')};
  }`;

/** A mat4 a thread, and one atomic for each visible instance. */
export const usualShader = (distances: readonly number[]): string => `${common(distances)}
  struct Bounds { center: vec3f, extents: vec3f }

  @group(0) @binding(3) var<storage> matrices: array<mat4x4f>;
  @group(0) @binding(4) var<storage> mesh_ids: array<u32>;
  @group(0) @binding(5) var<storage> mesh_bounds: array<Bounds>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let id = thread.y * groups.x * 64u + thread.x;
    if (id >= arrayLength(&mesh_ids)) { return; }
    let matrix = matrices[id];
    let mesh = mesh_ids[id];
    let bounds = mesh_bounds[mesh];
    let center = (matrix * vec4f(bounds.center, 1)).xyz;
    let extents = mat3x3f(abs(matrix[0].xyz), abs(matrix[1].xyz), abs(matrix[2].xyz)) * bounds.extents;
    if (is_visible(center, extents)) {
      let draw = mesh * LODS + lod_of(center, extents);
      visible[args[draw].first_instance + atomicAdd(&args[draw].instance_count, 1u)] = id;
    }
  }`;

/** Stored world boxes in mesh order, a mesh to a workgroup, and one global atomic for each LOD. */
export const expertShader = (distances: readonly number[]): string => `${common(distances)}
  struct Box { center: vec3f, id: u32, extents: vec3f, mesh: u32 }

  @group(0) @binding(3) var<storage> boxes: array<Box>;

  var<workgroup> counts: array<atomic<u32>, LODS>;
  var<workgroup> starts: array<u32, LODS>;

  @compute @workgroup_size(${EXPERT_WORKGROUP})
  fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
    let box = boxes[thread.x];
    let seen = box.id != 0xffffffffu && is_visible(box.center, box.extents);
    let lod = lod_of(box.center, box.extents);
    var place = 0u;
    if (seen) { place = atomicAdd(&counts[lod], 1u); }
    workgroupBarrier();
    if (lane < LODS && atomicLoad(&counts[lane]) != 0u) {
      let draw = box.mesh * LODS + lane;
      starts[lane] = args[draw].first_instance + atomicAdd(&args[draw].instance_count, atomicLoad(&counts[lane]));
    }
    workgroupBarrier();
    if (seen) { visible[starts[lod] + place] = box.id; }
  }`;

export const SCATTER_SHADER = `
  @group(0) @binding(0) var<storage> ids: array<u32>;
  @group(0) @binding(1) var<storage> changed: array<mat4x4f>;
  @group(0) @binding(2) var<storage, read_write> matrices: array<mat4x4f>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) thread: vec3u) {
    if (thread.x < arrayLength(&ids)) { matrices[ids[thread.x]] = changed[thread.x]; }
  }`;
