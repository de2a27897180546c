// What spatial-keys.wgsl orders: a position, and in w one of these. Each kind sorts apart.

const POINT_STILL = 0.0;
const POINT_MOVING = 1.0;
// It has no position that means anything.
const POINT_ABSENT = 2.0;
// Spelt out: with `vec3f()` in a constant vector, naga makes a pipeline that loses the device.
const NO_POINT = vec4f(0.0, 0.0, 0.0, POINT_ABSENT);

@group(0) @binding(30) var<storage, read_write> points: array<vec4f>;
// A key, and the index of a point.
@group(0) @binding(31) var<storage, read_write> pairs: array<vec2u>;
