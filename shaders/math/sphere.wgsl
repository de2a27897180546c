// #include ./types.wgsl
// #include ./vec3.wgsl

// The furthest point along `direction` of a sphere that is not empty. Zero gives the centre.
fn sphere_support(sphere: Sphere, direction: vec3f) -> vec3f {
  return sphere.center + vec3_normalize(direction) * sphere.radius;
}
