// #include ./plane.wgsl
// #include ./types.wgsl

// Where the casters of a frustum's shadows can lie: planes with inward normals. Those that are not
// needed are at infinity.
struct CasterVolume {
  planes: array<Plane, 12>,
}

// False only if the box is empty or certainly behind a plane, so that it shades no receiver.
fn caster_volume_intersects_aabb(volume: CasterVolume, box: Aabb) -> bool {
  var is_excluded = false;
  for (var i = 0u; i < 12u; i++) {
    is_excluded |= plane_excludes_aabb(volume.planes[i], box);
  }
  return !is_excluded;
}
