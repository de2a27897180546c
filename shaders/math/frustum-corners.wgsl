// #include ./frustum-planes.wgsl
// #include ./plane.wgsl
// #include ./scalar.wgsl
// #include ./types.wgsl

// Where an endless edge is cut.
const FRUSTUM_ENDLESS_LENGTH = 0x1p30f;
// The sine of an angle that is only rounding.
const FRUSTUM_PARALLEL = 0x1p-21f;

// The eight corners: left-bottom, right-bottom, left-top and right-top on the near plane, then the
// same on the far plane. All are finite: where the far plane never closes an edge, because it is
// infinite or the projection oblique, the far corner is put 2^30 from the near one.
//
// An oblique near plane so steep that a side edge never crosses it ahead of the camera puts that
// edge's corners outside the volume; frustum_support has no such limit.
fn frustum_corners(frustum: Frustum) -> array<vec3f, 8> {
  let planes = frustum_normalize(frustum).planes;
  let near = planes[FRUSTUM_NEAR];
  let far = planes[FRUSTUM_FAR];
  var corners: array<vec3f, 8>;
  for (var i = 0u; i < 4u; i++) {
    let a = planes[FRUSTUM_LEFT + i % 2u];
    let b = planes[FRUSTUM_BOTTOM - i / 2u];
    let sine = length(cross(a.normal, b.normal));
    if sine <= FRUSTUM_PARALLEL {
      continue;
    }
    let along = cross(a.normal, b.normal) / sine;
    let point = (cross(b.normal, along) * a.offset + cross(along, a.normal) * b.offset) / sine;
    let opening = planes[FRUSTUM_RIGHT - i % 2u].normal + planes[FRUSTUM_TOP + i / 2u].normal;
    let crosses_near = abs(dot(near.normal, along)) > FRUSTUM_PARALLEL;
    let heading = dot(select(opening, near.normal, crosses_near), along);
    let direction = select(along, -along, heading < 0.0);
    var to_near = FRUSTUM_ENDLESS_LENGTH;
    if crosses_near {
      to_near = -plane_signed_distance(near, point) / dot(near.normal, direction);
    }
    corners[i] = point + direction * to_near;
    var to_far = FRUSTUM_ENDLESS_LENGTH;
    if dot(far.normal, direction) < -FRUSTUM_PARALLEL {
      to_far = -plane_signed_distance(far, corners[i]) / dot(far.normal, direction);
    }
    corners[i + 4u] = corners[i] + direction * to_far;
  }
  return corners;
}

// The corner that is furthest along `direction`. It is always finite: an endless edge, as with an
// infinite far plane, is cut 2^30 from its start. A frustum that holds nothing gives the origin.
fn frustum_support(frustum: Frustum, direction: vec3f) -> vec3f {
  let planes = frustum_normalize(frustum).planes;
  var best = vec3f();
  var has_best = false;
  // Every pair of planes is tried, since an oblique volume need not have the usual twelve edges.
  for (var i = 0u; i < 6u; i++) {
    for (var j = i + 1u; j < 6u; j++) {
      let a = planes[i];
      let b = planes[j];
      let sine = length(cross(a.normal, b.normal));
      if sine <= FRUSTUM_PARALLEL {
        continue;
      }
      let along = cross(a.normal, b.normal) / sine;
      let point = (cross(b.normal, along) * a.offset + cross(along, a.normal) * b.offset) / sine;
      var start = -SCALAR_MAX;
      var end = SCALAR_MAX;
      var is_behind = false;
      for (var k = 0u; k < 6u; k++) {
        if k == i || k == j {
          continue;
        }
        let rate = dot(planes[k].normal, along);
        let height = plane_signed_distance(planes[k], point);
        if rate > FRUSTUM_PARALLEL {
          start = max(start, -height / rate);
        } else if rate < -FRUSTUM_PARALLEL {
          end = min(end, -height / rate);
        } else {
          is_behind |= height < -FRUSTUM_PARALLEL * length(point);
        }
      }
      if is_behind || start > end {
        continue;
      }
      let has_start = start > -SCALAR_MAX;
      let has_end = end < SCALAR_MAX;
      let ends = vec2f(
        select(select(0.0, end, has_end) - FRUSTUM_ENDLESS_LENGTH, start, has_start),
        select(select(0.0, start, has_start) + FRUSTUM_ENDLESS_LENGTH, end, has_end),
      );
      for (var side = 0u; side < 2u; side++) {
        let corner = point + along * ends[side];
        best = select(best, corner, !has_best || dot(corner - best, direction) > 0.0);
        has_best = true;
      }
    }
  }
  return best;
}
