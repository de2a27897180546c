// #include ./scalar.wgsl

const DEPTH_ZERO_TO_ONE = 0u;
const DEPTH_MINUS_ONE_TO_ONE = 1u;
const DEPTH_REVERSED = 2u;

// By convention: the depths, after the perspective divide, of the near and the far plane.
const DEPTH_RANGES = array(vec2f(0.0, 1.0), vec2f(-1.0, 1.0), vec2f(1.0, 0.0));

const HANDEDNESS_RIGHT = 0u;
const HANDEDNESS_LEFT = 1u;

// By handedness: the Z of the view direction in view space.
const HANDEDNESS_FORWARD_Z = array(-1.0f, 1.0f);

// The value of `far` that stands for an infinite far plane.
const FAR_INFINITE = SCALAR_MAX;

// A symmetric perspective view. fov_y is the full vertical angle, in radians.
struct Perspective {
  fov_y: f32,
  aspect: f32,
  near: f32,
  far: f32,
  handedness: u32,
}

// A perspective view placed in the world. The directions may have any length.
struct PerspectiveCamera {
  position: vec3f,
  forward: vec3f,
  up: vec3f,
  fov_y: f32,
  aspect: f32,
  near: f32,
  far: f32,
  handedness: u32,
}

// A rectangle on the near plane in view space, and two distances along the view direction.
struct ViewVolume {
  left: f32,
  right: f32,
  bottom: f32,
  top: f32,
  near: f32,
  far: f32,
  handedness: u32,
}
