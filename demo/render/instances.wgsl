struct DrawInfo {
  center: vec3f,
  lod: f32,
  extents: vec3f,
  is_late: f32,
}

@group(0) @binding(1) var<storage> matrices: array<mat4x4f>;
@group(0) @binding(2) var<storage> is_drawn: array<u32>;
@group(1) @binding(0) var<uniform> draw_info: DrawInfo;

struct Vertex {
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) material: f32,
  @location(3) id: u32,
}

struct Fragment {
  @builtin(position) @invariant clip: vec4f,
  @location(0) world: vec3f,
  @location(1) @interpolate(flat) normal: vec3f,
  @location(2) @interpolate(flat) color: vec3f,
  // The material, and a number from 0 to 1 that varies by instance.
  @location(3) @interpolate(flat) style: vec2f,
}

fn world_box(id: u32) -> CenteredBox {
  return centered_box_transform(CenteredBox(draw_info.center, draw_info.extents), matrices[id]);
}

fn class_color(id: u32, inside: vec3f, intersecting: vec3f) -> vec3f {
  let box = world_box(id);
  var color = inside;
  for (var side = 0; side < 6; side++) {
    let normal = frame.planes[side].xyz;
    let height = dot(normal, box.center) - frame.planes[side].w;
    let reach = centered_box_reach(box, normal);
    if height < -reach { return PALETTE_OUTSIDE; }
    if height < reach { color = intersecting; }
  }
  return color;
}

fn material_color(material: f32, variety: f32) -> vec3f {
  const WALLS = array(
    vec3f(0.66, 0.56, 0.44), vec3f(0.48, 0.2, 0.13), vec3f(0.72, 0.7, 0.67),
    vec3f(0.3, 0.32, 0.37), vec3f(0.62, 0.4, 0.24), vec3f(0.5, 0.46, 0.42),
  );
  const PAINTS = array(
    vec3f(0.9, 0.06, 0.04), vec3f(1, 0.7, 0.05), vec3f(0.9),
    vec3f(0.05, 0.25, 0.8), vec3f(0.55), vec3f(0.05, 0.5, 0.45),
  );
  switch u32(material) {
    case MATERIAL_MASONRY: { return WALLS[u32(variety * 6.0)]; }
    case MATERIAL_GLAZING: { return mix(vec3f(0.08, 0.16, 0.26), vec3f(0.2, 0.3, 0.3), variety); }
    case MATERIAL_LEAVES: { return mix(vec3f(0.1, 0.3, 0.05), vec3f(0.7, 0.33, 0.04), pow(variety, 4.0)); }
    case MATERIAL_NEEDLES: { return mix(vec3f(0.03, 0.14, 0.07), vec3f(0.08, 0.24, 0.08), variety); }
    case MATERIAL_PAINT: { return PAINTS[u32(variety * 6.0)]; }
    case MATERIAL_HEADLIGHT: { return vec3f(12, 10, 6); }
    case MATERIAL_TAILLIGHT: { return vec3f(9, 0.1, 0.05); }
    case MATERIAL_DARK: { return vec3f(0.03, 0.04, 0.06); }
    case MATERIAL_BARK: { return vec3f(0.16, 0.09, 0.05); }
    default: { return vec3f(0.36, 0.34, 0.33) * (0.7 + 0.6 * variety); }
  }
}

fn meaning_color(id: u32) -> vec3f {
  if look.color_mode == COLOR_CLASS { return class_color(id, PALETTE_INSIDE, PALETTE_INTERSECTING); }
  if look.color_mode == COLOR_LOD { return array(PALETTE_LOD0, PALETTE_LOD1, PALETTE_LOD2)[u32(draw_info.lod)]; }
  if look.color_mode == COLOR_PHASE { return mix(PALETTE_EARLY, PALETTE_LATE, draw_info.is_late); }
  let t = 2.0 * sqrt(centered_box_distance_sq(world_box(id), look.point)) / DISTANCE_RANGE;
  return mix(mix(PALETTE_NEAR, PALETTE_MIDDLE, saturate(t)), PALETTE_FAR, saturate(t - 1.0));
}

fn place(vertex: Vertex) -> Fragment {
  let matrix = matrices[vertex.id];
  let world = matrix * vec4f(vertex.position, 1);
  let scale_sq = vec3f(dot(matrix[0], matrix[0]), dot(matrix[1], matrix[1]), dot(matrix[2], matrix[2]));
  let normal = normalize((matrix * vec4f(vertex.normal / scale_sq, 0)).xyz);
  let style = vec2f(vertex.material, hash(vec2f(f32(vertex.id), 1)));
  return Fragment(frame.view_projection * world, world.xyz, normal, vec3f(0), style);
}

@vertex
fn drawn_vertex(vertex: Vertex) -> Fragment {
  var out = place(vertex);
  if look.color_mode == COLOR_LIT {
    out.color = material_color(vertex.material, out.style.y);
  } else {
    out.color = meaning_color(vertex.id);
  }
  return out;
}

// Shows an observer what was culled. The rest collapse to a point.
@vertex
fn culled_vertex(vertex: Vertex) -> Fragment {
  if is_drawn[vertex.id] != 0u { return Fragment(vec4f(0, 0, -1, 1), vec3f(), vec3f(), vec3f(), vec2f()); }
  var out = place(vertex);
  out.color = class_color(vertex.id, PALETTE_HIDDEN, PALETTE_HIDDEN);
  return out;
}

@fragment
fn flat_fragment(in: Fragment) -> @location(0) vec4f {
  let light = 0.55 + 0.35 * in.normal.y + 0.25 * dot(in.normal, vec3f(-0.9, 0, 0.4));
  let grounding = 0.6 + 0.4 * saturate(in.world.y / 14.0);
  return to_screen(with_fog(in.color * light * grounding, in.world));
}

fn with_windows(wall: vec3f, in: Fragment, cell: vec2f, blur: vec2f) -> vec3f {
  let half_size = select(vec2f(0.27, 0.26), vec2f(0.45, 0.38), u32(in.style.x) == MATERIAL_GLAZING);
  let offset = fract(cell) - 0.5;
  // Windows smaller than a pixel fade to their average, and so do not shimmer.
  let distant = smoothstep(0.35, 0.9, max(blur.x, blur.y));
  let sharp = stripe(offset.x, half_size.x, blur.x) * stripe(offset.y, half_size.y, blur.y);
  let coverage = mix(sharp, 4.0 * half_size.x * half_size.y, distant);
  let room = hash(floor(cell) + floor(in.style.y * 997.0));
  let lit_share = 0.08 + 0.24 * fract(in.style.y * 31.0);
  let lamp = mix(select(0.0, 0.4 + 0.9 * room / lit_share, room < lit_share), lit_share * 0.7, distant);
  let mirrored = reflect(normalize(in.world - frame.eye), in.normal);
  let glass = sky(vec3f(mirrored.x, abs(mirrored.y) + 0.12, mirrored.z)) * half_size.x * half_size.x * 2.2;
  return mix(wall, glass + lamp * vec3f(1.3, 0.75, 0.26), coverage);
}

@fragment
fn lit_fragment(in: Fragment) -> @location(0) vec4f {
  let cell = vec2f(dot(in.world.xz, vec2f(in.normal.z, -in.normal.x)) / 2.6, in.world.y / 3.5);
  let blur = max(fwidth(cell), vec2f(1e-3));
  let grounding = 0.6 + 0.4 * saturate(in.world.y / 18.0);
  let light = daylight(in.normal) * grounding;
  var color = in.color * light;
  if u32(in.style.x) <= MATERIAL_GLAZING {
    if in.normal.y > 0.5 {
      color = mix(in.color, vec3f(0.22), 0.6) * light;
    } else {
      color = with_windows(color, in, cell, blur);
    }
  }
  return to_screen(with_fog(color, in.world));
}
