// #include ./types.wgsl
// #include ./vec3.wgsl

// Under this squared sine, f32 cannot tell an angle from rounding.
const SEGMENT_PARALLEL_SINE_SQ = 0x1p-40f;

// How many steps along the line its nearest point to `point` lies: 0 if the step is zero.
fn _segment_project(origin: vec3f, step: vec3f, point: vec3f) -> f32 {
  let along = vec3_length_and_direction(step);
  return dot(point - origin, along.direction) / select(1.0, along.length, along.length > 0.0);
}

// The nearest point to `point` on the segment from `start` to `end`, which may be equal.
fn segment_closest_point(start: vec3f, end: vec3f, point: vec3f) -> vec3f {
  return vec3_lerp(start, end, saturate(_segment_project(start, end - start, point)));
}

// The closest points of two infinite lines, each origin + fraction * direction. Parallel lines are
// measured at `origin2`. A line with a zero direction is a point.
fn segment_closest_between_lines(
  origin1: vec3f,
  direction1: vec3f,
  origin2: vec3f,
  direction2: vec3f,
) -> SegmentDistance {
  let first = vec3_length_and_direction(direction1);
  let second = vec3_length_and_direction(direction2);
  let normal = cross(first.direction, second.direction);
  let sine_sq = dot(normal, normal);
  var fraction1: f32;
  if sine_sq > SEGMENT_PARALLEL_SINE_SQ {
    fraction1 = dot(cross(origin2 - origin1, second.direction), normal) / sine_sq / first.length;
  } else {
    fraction1 = _segment_project(origin1, direction1, origin2);
  }
  let point1 = origin1 + direction1 * fraction1;
  // Projecting keeps the points opposite each other even where the first is ill-conditioned.
  let fraction2 = _segment_project(origin2, direction2, point1);
  return SegmentDistance(point1, fraction1, origin2 + direction2 * fraction2, fraction2);
}

// The closest points of two segments, with fractions from 0 at the start to 1 at the end. Either
// may be a point. Of several closest pairs, it gives the one nearest `start2`.
fn segment_closest_between(
  start1: vec3f,
  end1: vec3f,
  start2: vec3f,
  end2: vec3f,
) -> SegmentDistance {
  let step1 = end1 - start1;
  let step2 = end2 - start2;
  // Clamping one fraction moves the best value of the other, so each is projected once more.
  let guess = saturate(segment_closest_between_lines(start1, step1, start2, step2).fraction1);
  let fraction2 = saturate(_segment_project(start2, step2, vec3_lerp(start1, end1, guess)));
  let point2 = vec3_lerp(start2, end2, fraction2);
  let fraction1 = saturate(_segment_project(start1, step1, point2));
  return SegmentDistance(vec3_lerp(start1, end1, fraction1), fraction1, point2, fraction2);
}
