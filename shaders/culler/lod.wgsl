// Chooses an instance's LOD, or the reason to leave it out.
// #include ./view-state.wgsl

// Some LOD or filter depends on distance or size.
override MEASURES: bool = false;
// The view, or the one that chooses its LODs, has a margin.
override HAS_MARGIN: bool = false;

// Outcomes under 8 are LODs.
const TOO_FAR = 8u;
const TOO_SMALL = 9u;
const WRONG_LAYER = 10u;
const HELD_BACK = 11u;
const OUTSIDE = 12u;
const UNDECIDED = 13u;

// Each grows as an instance needs less detail. Those that can cull it allow for the margin.
struct Measures {
  // For choosing a LOD, and for passing the last threshold.
  lod: vec2f,
  distance: f32,
  // The inverse of its size in pixels.
  inverse_size: f32,
}

fn inverse_size(distance: f32, radius: f32, pixel_scale: f32, perspective: u32) -> f32 {
  return min(select(1.0, distance, perspective != 0u) / max(radius * pixel_scale, 1e-18), 1e37);
}

fn less_margin(distance: f32, margin: f32) -> f32 {
  return select(distance, max(distance - margin, 0.0), HAS_MARGIN);
}

// With `reach` 1 the distances are to the box's nearest point, and with -1 to its farthest.
fn measure(view: ViewParams, mesh: MeshRecord, box: CenteredBox, radius: f32, reach: f32) -> Measures {
  let distance = length(max(abs(box.center - view.eye) - reach * box.extents, vec3f()));
  let lod_distance = length(max(abs(box.center - view.lod_eye) - reach * box.extents, vec3f()));
  let distances = vec2f(lod_distance, less_margin(lod_distance, view.lod_margin));
  let by_size = vec2f(
    inverse_size(distances.x, radius, view.lod_pixel_scale, view.lod_perspective),
    inverse_size(distances.y, radius + view.lod_margin, view.lod_pixel_scale, view.lod_perspective),
  );
  let nearest = less_margin(distance, view.margin);
  let lod = min(select(distances, by_size, mesh.by_size != 0u), vec2f(1e25)) * view.lod_scale;
  return Measures(
    select(lod.xx, lod, HAS_MARGIN),
    nearest,
    inverse_size(nearest, radius + view.margin, view.pixel_scale, view.perspective),
  );
}

fn thresholds_passed(mesh: MeshRecord, value: f32) -> u32 {
  var passed = vec4u(vec4f(value) > mesh.first_thresholds);
  if LODS > 4u {
    passed += vec4u(vec4f(value) > mesh.last_thresholds);
  }
  return passed.x + passed.y + passed.z + passed.w;
}

// Equal to the mesh's LOD count when every threshold is passed.
fn lod_at(mesh: MeshRecord, value: vec2f) -> u32 {
  if !HAS_MARGIN {
    return thresholds_passed(mesh, value.x);
  }
  return max(min(thresholds_passed(mesh, value.x), mesh.lod_count - 1u), thresholds_passed(mesh, value.y));
}

fn outcome_of(view: ViewParams, mesh: MeshRecord, measures: Measures, lod: u32) -> u32 {
  let past_last = lod >= mesh.lod_count;
  let too_far = (measures.distance > view.max_distance) | (past_last & (mesh.by_size == 0u));
  let too_small = (measures.inverse_size > view.max_inverse_size) | past_last;
  return select(select(lod, TOO_SMALL, too_small), TOO_FAR, too_far);
}
