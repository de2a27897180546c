// The scene, for kernels that change it.
// #include ./layout.wgsl
// #include ../lib/spread.wgsl

const FRESH_BOXES = 1u;
const FRESH_MEMBERS = 2u;

@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> directory: array<u32>;
@group(0) @binding(5) var<storage, read_write> slot_boxes: array<SlotBox>;
@group(0) @binding(6) var<storage, read_write> lows: array<LowPart>;
// For each cluster, what its node is still right about.
@group(0) @binding(7) var<storage, read_write> fresh: array<atomic<u32>>;
