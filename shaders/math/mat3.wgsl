// #include ./quat.wgsl
// #include ./vec3.wgsl

const MAT3_MIN_DETERMINANT = 1000.0 * 0x1p-126f;

// The matrix that changes nothing.
fn mat3_identity() -> mat3x3f {
  return mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

// The matrix that turns vectors as the unit quaternion does.
fn mat3_from_quat(q: vec4f) -> mat3x3f {
  let axes = mat3_identity();
  return mat3x3f(quat_rotate(q, axes[0]), quat_rotate(q, axes[1]), quat_rotate(q, axes[2]));
}

// The inertia tensor of a point mass at `offset`: the term of the parallel axis theorem.
fn mat3_steiner(mass: f32, offset: vec3f) -> mat3x3f {
  let squares = offset * offset;
  let moments = squares.yzx + squares.zxy;
  let products = -offset.yzx * offset.zxy;
  return mass * mat3x3f(
    moments.x, products.z, products.y,
    products.z, moments.y, products.x,
    products.y, products.x, moments.z,
  );
}

// a + b.
fn mat3_add(a: mat3x3f, b: mat3x3f) -> mat3x3f {
  return a + b;
}

// a - b.
fn mat3_sub(a: mat3x3f, b: mat3x3f) -> mat3x3f {
  return a - b;
}

// Each entry times `s`.
fn mat3_scale(matrix: mat3x3f, s: f32) -> mat3x3f {
  return matrix * s;
}

// -matrix.
fn mat3_negate(matrix: mat3x3f) -> mat3x3f {
  return matrix * -1.0;
}

// The absolute value of each entry.
fn mat3_abs(matrix: mat3x3f) -> mat3x3f {
  return mat3x3f(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
}

// matrix * v.
fn mat3_mul_vec3(matrix: mat3x3f, v: vec3f) -> vec3f {
  return matrix * v;
}

// a * b, which applies `b` first.
fn mat3_mul(a: mat3x3f, b: mat3x3f) -> mat3x3f {
  return a * b;
}

// The matrix with rows and columns exchanged.
fn mat3_transpose(matrix: mat3x3f) -> mat3x3f {
  return transpose(matrix);
}

// The factor by which the matrix scales volumes: negative when it mirrors.
fn mat3_determinant(matrix: mat3x3f) -> f32 {
  return dot(matrix[0], cross(matrix[1], matrix[2]));
}

// The inverse, or all zeros when the determinant is within about 1e-35 of zero.
fn mat3_invert(matrix: mat3x3f) -> mat3x3f {
  return transpose(mat3_invert_transpose(matrix));
}

// The transpose of mat3_invert(matrix), which transforms normals.
fn mat3_invert_transpose(matrix: mat3x3f) -> mat3x3f {
  let det = mat3_determinant(matrix);
  if abs(det) <= MAT3_MIN_DETERMINANT {
    return mat3x3f();
  }
  return mat3x3f(
    cross(matrix[1], matrix[2]) / det,
    cross(matrix[2], matrix[0]) / det,
    cross(matrix[0], matrix[1]) / det,
  );
}

// The x for which matrix * x is `v`, or zero when the matrix has no inverse.
fn mat3_solve(matrix: mat3x3f, v: vec3f) -> vec3f {
  return v * mat3_invert_transpose(matrix);
}

// Whether no entry is NaN or infinite.
fn mat3_is_valid(matrix: mat3x3f) -> bool {
  return vec3_is_valid(matrix[0]) & vec3_is_valid(matrix[1]) & vec3_is_valid(matrix[2]);
}
