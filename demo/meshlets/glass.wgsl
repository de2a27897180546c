// #include garden.wgsl

struct GlassFragment {
  @builtin(position) clip: vec4f,
  @location(0) world: vec3f,
  // The ball's centre and radius.
  @location(1) @interpolate(flat) ball: vec4f,
  @location(2) @interpolate(flat) tint: vec4f,
}

@vertex
fn glass_vertex(@location(0) position: vec3f, @location(1) id: u32, @location(2) tint: vec4f) -> GlassFragment {
  let matrix = matrices[id];
  let world = matrix * vec4f(position, 1);
  return GlassFragment(frame.view_projection * world, world.xyz, vec4f(matrix[3].xyz, length(matrix[0])), tint);
}

@fragment
fn glass_fragment(in: GlassFragment) -> @location(0) vec4f {
  let ray = normalize(in.world - frame.eye);
  let on_hull = (in.world - in.ball.xyz) / in.ball.w;
  let nearest = on_hull - ray * dot(on_hull, ray);
  let miss = length(nearest);
  let coverage = saturate((1.0 - miss) / max(fwidth(miss), 1e-4));
  let facing = sqrt(saturate(1.0 - miss * miss));
  let normal = nearest - ray * facing;

  let rim = (1.0 - facing) * (1.0 - facing);
  // Light that came in on the sun's side gathers on the other.
  let glow = 0.55 + 1.3 * pow(saturate(0.5 - 0.5 * dot(nearest, normalize(SUN + vec3f(0, 1, 0)))), 3.0);
  let highlight = smoothstep(0.975, 1.0, dot(normal, normalize(SUN * 0.5 + vec3f(0, 0.7, 0) - ray)));
  let color = in.tint.rgb * glow + 1.5 * sheen(ray, normal) + 2.0 * highlight;
  return seen_at(color, in.world) * mix(in.tint.a, 0.95, max(rim, highlight)) * coverage;
}
