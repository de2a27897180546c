// #include ./quat.wgsl
// #include ./types.wgsl
// #include ./vec3.wgsl

// The transform that moves nothing.
fn transform_identity() -> Transform {
  return Transform(vec3f(), vec4f(0.0, 0.0, 0.0, 1.0));
}

// The transform that applies `b`, then `a`.
fn transform_mul(a: Transform, b: Transform) -> Transform {
  return Transform(transform_point(a, b.translation), quat_mul(a.rotation, b.rotation));
}

// The inverse of `a` times `b`: it takes points from the frame of `b` to the frame of `a`.
fn transform_inv_mul(a: Transform, b: Transform) -> Transform {
  return Transform(transform_inv_point(a, b.translation), quat_inv_mul(a.rotation, b.rotation));
}

// The transform that undoes this one.
fn transform_invert(transform: Transform) -> Transform {
  return transform_inv_mul(transform, transform_identity());
}

// The point rotated, then translated.
fn transform_point(transform: Transform, p: vec3f) -> vec3f {
  return quat_rotate(transform.rotation, p) + transform.translation;
}

// The point that the transform takes to `p`.
fn transform_inv_point(transform: Transform, p: vec3f) -> vec3f {
  return quat_inv_rotate(transform.rotation, p - transform.translation);
}

// Whether every number is finite and the rotation has unit length.
fn transform_is_valid(transform: Transform) -> bool {
  return vec3_is_valid(transform.translation) & quat_is_valid(transform.rotation);
}
