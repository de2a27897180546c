// #include garden.wgsl

struct MeshletFragment {
  // Invariant, so that a meshlet drawn twice fails the depth test the second time.
  @builtin(position) @invariant clip: vec4f,
  @location(0) world: vec3f,
  @location(1) normal: vec3f,
  @location(2) @interpolate(flat) color: vec3f,
}

// The hues of one sculpture lie together, so that it stands out from the next.
fn meshlet_color(id: u32, place: u32) -> vec3f {
  let hue = f32(id % 233u) * 0.618 + 0.3 * hash(vec2f(f32(place), 1));
  let pure = 0.5 + 0.5 * cos(6.2832 * (hue - vec3f(0, 1, 2) / 3.0));
  return mix(pure * pure, vec3f(1), 0.03 + 0.15 * hash(vec2f(f32(place), 2))) * (0.45 + 0.55 * hash(vec2f(f32(place), 3)));
}

// `entry` is an instance's id and a meshlet's place in `starts`.
@vertex
fn meshlet_vertex(@builtin(vertex_index) corner: u32, @location(0) entry: vec2u) -> MeshletFragment {
  // Corners past a short meshlet's last all lie on that one, and cover nothing.
  let vertex = vertices[indices[min(starts[entry.y] + corner, starts[entry.y + 1u] - 1u)]];
  let matrix = matrices[entry.x];
  let world = matrix * vec4f(vertex.position, 1);
  let normal = (matrix * vec4f(vertex.normal, 0)).xyz;
  return MeshletFragment(frame.view_projection * world, world.xyz, normal, meshlet_color(entry.x, entry.y));
}

fn glazed(color: vec3f, normal: vec3f, position: vec3f) -> vec4f {
  let ray = normalize(position - frame.eye);
  // The sun is ahead at the start, so a lamp at the eye lights what faces it.
  let light = daylight(normal) + 0.55 * saturate(-dot(ray, normal));
  let grounding = 0.45 + 0.55 * saturate(position.y / 12.0);
  return seen_at((color * light + sheen(ray, normal)) * grounding, position);
}

// Only an observer sees the inside, through the gaps that culling leaves.
@fragment
fn meshlet_fragment(in: MeshletFragment, @builtin(front_facing) is_outside: bool) -> @location(0) vec4f {
  let normal = normalize(in.normal);
  return glazed(in.color * select(0.35, 1.0, is_outside), select(-normal, normal, is_outside), in.world);
}

@fragment
fn dropped_fragment(in: MeshletFragment) -> @location(0) vec4f {
  return glazed(vec3f(0.13, 0.16, 0.25) * (0.7 + dot(in.color, vec3f(0.3))), normalize(in.normal), in.world);
}
