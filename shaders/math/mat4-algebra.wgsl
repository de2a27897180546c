// #include ./scalar.wgsl

// The matrix that changes nothing.
fn mat4_identity() -> mat4x4f {
  return mat4_from_scale(vec3f(1.0));
}

// The matrix that moves points by `translation`.
fn mat4_from_translation(translation: vec3f) -> mat4x4f {
  var matrix = mat4_identity();
  matrix[3] = vec4f(translation, 1.0);
  return matrix;
}

// The matrix that scales each axis. A negative factor mirrors.
fn mat4_from_scale(scale: vec3f) -> mat4x4f {
  return mat4x4f(
    scale.x, 0.0, 0.0, 0.0,
    0.0, scale.y, 0.0, 0.0,
    0.0, 0.0, scale.z, 0.0,
    0.0, 0.0, 0.0, 1.0,
  );
}

// The matrix that scales, then rotates by a unit quaternion, then translates.
fn mat4_compose(translation: vec3f, rotation: vec4f, scale: vec3f) -> mat4x4f {
  let x = 2.0 * rotation.x * rotation;
  let y = 2.0 * rotation.y * rotation;
  let z = 2.0 * rotation.z * rotation;
  return mat4x4f(
    vec4f(1.0 - (y.y + z.z), x.y + z.w, x.z - y.w, 0.0) * scale.x,
    vec4f(x.y - z.w, 1.0 - (x.x + z.z), y.z + x.w, 0.0) * scale.y,
    vec4f(x.z + y.w, y.z - x.w, 1.0 - (x.x + y.y), 0.0) * scale.z,
    vec4f(translation, 1.0),
  );
}

// a * b: the matrix that applies `b` first.
fn mat4_mul(a: mat4x4f, b: mat4x4f) -> mat4x4f {
  return a * b;
}

// The matrix with rows and columns exchanged.
fn mat4_transpose(matrix: mat4x4f) -> mat4x4f {
  return transpose(matrix);
}

// The determinant: negative when the matrix mirrors, zero when it has no inverse.
fn mat4_determinant(matrix: mat4x4f) -> f32 {
  return determinant(matrix);
}

// The inverse, or zeros when the determinant is zero. The 2x2 minors are grouped into vectors as in
// Lengyel, Foundations of Game Engine Development, volume 1.
fn mat4_invert(matrix: mat4x4f) -> mat4x4f {
  let a = matrix[0];
  let b = matrix[1];
  let c = matrix[2];
  let d = matrix[3];
  let s = cross(a.xyz, b.xyz);
  let t = cross(c.xyz, d.xyz);
  let u = a.xyz * b.w - b.xyz * a.w;
  let v = c.xyz * d.w - d.xyz * c.w;
  let det = dot(s, v) + dot(t, u);
  if det == 0.0 {
    return mat4x4f();
  }
  return transpose(mat4x4f(
    vec4f(cross(b.xyz, v) + t * b.w, -dot(b.xyz, t)) / det,
    vec4f(cross(v, a.xyz) - t * a.w, dot(a.xyz, t)) / det,
    vec4f(cross(d.xyz, u) + s * d.w, -dot(d.xyz, s)) / det,
    vec4f(cross(u, c.xyz) - s * c.w, dot(c.xyz, s)) / det,
  ));
}

// The point under the matrix, divided by its w, which is 1 for an affine matrix.
fn mat4_transform_point(matrix: mat4x4f, point: vec3f) -> vec3f {
  let moved = matrix * vec4f(point, 1.0);
  return moved.xyz / moved.w;
}

// The direction under the upper 3x3: not translated, and not normalised.
fn mat4_transform_direction(matrix: mat4x4f, direction: vec3f) -> vec3f {
  return mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz) * direction;
}

// Whether no entry is NaN or infinite.
fn mat4_is_valid(matrix: mat4x4f) -> bool {
  let mask = vec4u(SCALAR_MAGNITUDE_MASK);
  let largest = max(
    max(bitcast<vec4u>(matrix[0]) & mask, bitcast<vec4u>(matrix[1]) & mask),
    max(bitcast<vec4u>(matrix[2]) & mask, bitcast<vec4u>(matrix[3]) & mask),
  );
  return all(largest < vec4u(SCALAR_INFINITY_BITS));
}
