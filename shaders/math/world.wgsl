// #include ./aabb.wgsl
// #include ./quat.wgsl
// #include ./split.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// Arithmetic here may turn NaN or infinity into a finite number, so test validity first.

// A rigid motion whose translation keeps its precision far from the origin.
struct WorldTransform {
  translation: WorldPosition,
  rotation: vec4f,
}

// The vector as a world position. Nothing is lost.
fn world_from_vec3(v: vec3f) -> WorldPosition {
  return WorldPosition(v, vec3f());
}

// The nearest f32 vector, which is coarse far from the origin.
fn world_to_vec3(position: WorldPosition) -> vec3f {
  return position.high;
}

// a - b, narrowed to f32 only after the subtraction.
fn world_sub(a: WorldPosition, b: WorldPosition) -> vec3f {
  return world_to_vec3(split_add(a, split_negate(b)));
}

// The position moved by `delta`.
fn world_offset(position: WorldPosition, delta: vec3f) -> WorldPosition {
  return split_add(position, world_from_vec3(split_settled(delta)));
}

// `a` at t = 0 and `b` at t = 1.
fn world_lerp(a: WorldPosition, b: WorldPosition, t: f32) -> WorldPosition {
  return split_add(a, split_scale(split_add(b, split_negate(a)), t));
}

// The world position of a local point.
fn world_transform_point(transform: WorldTransform, point: vec3f) -> WorldPosition {
  return world_offset(transform.translation, quat_rotate(transform.rotation, point));
}

// The local point at a world position.
fn world_inv_transform_point(transform: WorldTransform, position: WorldPosition) -> vec3f {
  return quat_inv_rotate(transform.rotation, world_sub(position, transform.translation));
}

// The world transform of `local`, a child of `parent`.
fn world_mul_transforms(parent: WorldTransform, local: Transform) -> WorldTransform {
  let translation = world_transform_point(parent, local.translation);
  return WorldTransform(translation, quat_mul(parent.rotation, local.rotation));
}

// `b` as seen from `a`.
fn world_inv_mul_transforms(a: WorldTransform, b: WorldTransform) -> Transform {
  let translation = world_inv_transform_point(a, b.translation);
  return Transform(translation, quat_inv_mul(a.rotation, b.rotation));
}

// The world transform measured from `base`.
fn world_to_relative_transform(transform: WorldTransform, base: WorldPosition) -> Transform {
  return Transform(world_sub(transform.translation, base), transform.rotation);
}

// The transform as a world transform. Nothing is lost.
fn world_from_transform(transform: Transform) -> WorldTransform {
  return WorldTransform(world_from_vec3(transform.translation), transform.rotation);
}

// The least f32 box that holds the box moved by `origin`. An empty box stays empty.
fn world_offset_aabb(box: Aabb, origin: WorldPosition) -> Aabb {
  if aabb_is_empty(box) {
    return aabb_empty();
  }
  let lower = -split_sum_rounded_up(split_negate(origin), -box.min);
  return Aabb(lower, split_sum_rounded_up(origin, box.max));
}

// Whether the position is finite.
fn world_is_valid_position(position: WorldPosition) -> bool {
  return vec3_is_valid(position.high) & vec3_is_valid(position.low);
}

// Whether every number is finite and the rotation has unit length.
fn world_is_valid_transform(transform: WorldTransform) -> bool {
  return world_is_valid_position(transform.translation) & quat_is_valid(transform.rotation);
}
