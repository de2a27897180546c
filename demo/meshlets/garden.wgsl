// #include ../render/outdoors.wgsl

struct Plot {
  // From one sculpture to the next.
  pitch: f32,
  // Half the side of the square that they fill.
  radius: f32,
}

struct Vertex {
  position: vec3f,
  normal: vec3f,
}

@group(0) @binding(1) var<uniform> plot: Plot;
@group(0) @binding(2) var<storage> matrices: array<mat4x4f>;
@group(0) @binding(3) var<storage> vertices: array<Vertex>;
@group(0) @binding(4) var<storage> indices: array<u32>;
@group(0) @binding(5) var<storage> starts: array<u32>;

fn seen_at(color: vec3f, position: vec3f) -> vec4f {
  return to_screen(fogged(color, position, 1.1));
}

// What a polished surface mirrors: the sky, a dark ground, and the sun.
fn sheen(ray: vec3f, normal: vec3f) -> vec3f {
  let mirrored = reflect(ray, normal);
  let grazing = 1.0 - saturate(-dot(ray, normal));
  let surroundings = sky(mirrored) * mix(0.2, 1.0, smoothstep(-0.2, 0.05, mirrored.y));
  let glint = SUNLIGHT * pow(saturate(dot(mirrored, SUN)), 60.0);
  return surroundings * (0.04 + 0.6 * grazing * grazing * grazing) + glint * 0.7;
}

@fragment
fn ground_fragment(in: Backdrop) -> @location(0) vec4f {
  let ray = normalize(in.ray);
  let position = ground_under(ray);
  let blur = max(fwidth(position.xz), vec2f(1e-3));
  if ray.y >= 0.0 { return to_screen(cloudy_sky(ray)); }

  let pixel = max(blur.x, blur.y);
  let offset = (fract(position.xz / plot.pitch) - 0.5) * plot.pitch;
  let joints = abs(offset) - plot.pitch / 2.0;
  var color = vec3f(0.08, 0.085, 0.13) * (1.0 - 0.5 * max(stripe(joints.x, 0.12, blur.x), stripe(joints.y, 0.12, blur.y)));
  let from_middle = max(abs(position.x), abs(position.z));
  if from_middle > plot.pitch && from_middle < plot.radius {
    let shadow = mix(0.2, 1.0, smoothstep(1.0, 12.0, length(offset)));
    color = mix(color * shadow, vec3f(0.9, 0.6, 0.25), stripe(length(offset) - 10.0, 0.08, pixel));
  }
  color = color * daylight(vec3f(0, 1, 0)) + 0.35 * sheen(ray, vec3f(0, 1, 0));
  return seen_at(with_frustum(color, position, pixel), position);
}
