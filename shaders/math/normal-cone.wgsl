// #include ./scalar.wgsl
// #include ./split.wgsl
// #include ./vec3.wgsl

// A sphere round some triangles, and a cone round their normals.
struct NormalCone {
  center: vec3f,
  radius: f32,
  axis: vec3f,
  // The sine of the cone's half angle. 1 means no cone.
  cutoff: f32,
}

// The allowances are those of docs/guarantee.md.
const NORMAL_CONE_ANGLE_PAD = 0x1p-10f;
const NORMAL_CONE_RELATIVE_PAD = 0x1p-18f;
const NORMAL_CONE_ABSOLUTE_PAD = 0x1p-60f;
const NORMAL_CONE_LEAST_SCALE = 0x1p-16f;

fn normal_cone_internal_cross_size(a: vec3f, b: vec3f) -> vec3f {
  return abs(a.yzx * b.zxy) + abs(a.zxy * b.yzx);
}

// The line of sight to a point p of the matrix's own space is `xyz + w * p` of the first column, times
// some positive number. The second bounds its error. `offset` runs from the eye to the matrix's origin,
// and `size` bounds what it was made from. With a `weight` of 0, it is a direction of view instead.
fn normal_cone_internal_sight(linear: mat3x3f, offset: vec3f, size: vec3f, weight: f32) -> mat2x4f {
  let largest = max(max(abs(linear[0]), abs(linear[1])), abs(linear[2]));
  let scale = max(max(largest.x, largest.y), largest.z);
  let shrink = 1.0 / max(scale, NORMAL_CONE_LEAST_SCALE);
  let x = split_settled(linear[0] * shrink);
  let y = split_settled(linear[1] * shrink);
  let z = split_settled(linear[2] * shrink);
  // Their product with a vector is that of the inverse, times the determinant.
  let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
  let sizes = mat3x3f(normal_cone_internal_cross_size(y, z), normal_cone_internal_cross_size(z, x), normal_cone_internal_cross_size(x, y));
  let determinant = dot(x, cofactors[0]);
  let error = NORMAL_CONE_RELATIVE_PAD * vec4f((size * shrink) * sizes, dot(abs(x), sizes[0])) + NORMAL_CONE_ABSOLUTE_PAD;
  let sight = vec4f(split_settled(offset * shrink) * cofactors, determinant * weight);
  // Renderers differ on which side of a mirrored triangle is its front.
  let is_certain = determinant > error.w && scale >= NORMAL_CONE_LEAST_SCALE;
  return mat2x4f(select(vec4f(0.0), sight, is_certain), vec4f(error.xyz, error.w * weight));
}

fn normal_cone_internal_faces_away(cone: NormalCone, sight: mat2x4f) -> bool {
  let line = split_settled(sight[0].xyz + sight[0].w * cone.center);
  let error = sight[1].xyz + sight[1].w * abs(cone.center);
  let spread = (cone.cutoff + NORMAL_CONE_ANGLE_PAD) * length(line) + cone.radius * (sight[0].w + sight[1].w);
  return dot(line, cone.axis) > spread + 2.0 * (error.x + error.y + error.z);
}

fn normal_cone_internal_can_judge(cone: NormalCone, matrix: mat4x4f, viewer: vec3f) -> bool {
  let columns = vec3_is_in_range(matrix[0].xyz) & vec3_is_in_range(matrix[1].xyz) & vec3_is_in_range(matrix[2].xyz);
  let places = vec3_is_in_range(matrix[3].xyz) & vec3_is_in_range(viewer) & vec3_is_in_range(cone.center);
  let shape = vec3_is_in_range(cone.axis) & vec3_is_in_range(vec3f(cone.radius, cone.cutoff, 0.0));
  return columns && places && shape && cone.radius >= 0.0 && cone.cutoff >= 0.0;
}

// Whether the eye is certainly behind every triangle, once the affine matrix has moved them.
fn normal_cone_is_backfacing(cone: NormalCone, matrix: mat4x4f, eye: vec3f) -> bool {
  let linear = mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz);
  let sight = normal_cone_internal_sight(linear, split_settled(matrix[3].xyz - eye), abs(matrix[3].xyz) + abs(eye), 1.0);
  return normal_cone_internal_can_judge(cone, matrix, eye) && normal_cone_internal_faces_away(cone, sight);
}

// The same for an orthographic camera that looks along `direction`.
fn normal_cone_is_backfacing_along(cone: NormalCone, matrix: mat4x4f, direction: vec3f) -> bool {
  let linear = mat3x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz);
  let sight = normal_cone_internal_sight(linear, direction, abs(direction), 0.0);
  return normal_cone_internal_can_judge(cone, matrix, direction) && normal_cone_internal_faces_away(cone, sight);
}
