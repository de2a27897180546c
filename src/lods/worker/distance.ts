// On flat arrays and with no objects, since it runs millions of times.

function toSegmentSq(x: number, y: number, z: number, dx: number, dy: number, dz: number): number {
  const along = (x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz);
  const t = Math.min(Math.max(along, 0), 1);
  return (x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2;
}

/** From a point of `probes` to the triangle of three different `points`. */
export function distanceToTriangleSq(
  probes: Float32Array,
  probe: number,
  points: Float32Array,
  a: number,
  b: number,
  c: number,
): number {
  const x = probes[3 * probe] - points[3 * a];
  const y = probes[3 * probe + 1] - points[3 * a + 1];
  const z = probes[3 * probe + 2] - points[3 * a + 2];
  const ux = points[3 * b] - points[3 * a];
  const uy = points[3 * b + 1] - points[3 * a + 1];
  const uz = points[3 * b + 2] - points[3 * a + 2];
  const vx = points[3 * c] - points[3 * a];
  const vy = points[3 * c + 1] - points[3 * a + 1];
  const vz = points[3 * c + 2] - points[3 * a + 2];
  const uu = ux * ux + uy * uy + uz * uz;
  const uv = ux * vx + uy * vy + uz * vz;
  const vv = vx * vx + vy * vy + vz * vz;
  const pu = x * ux + y * uy + z * uz;
  const pv = x * vx + y * vy + z * vz;
  const determinant = uu * vv - uv * uv;
  const s = (vv * pu - uv * pv) / determinant;
  const t = (uu * pv - uv * pu) / determinant;
  if (s >= 0 && t >= 0 && s + t <= 1)
    return (x - s * ux - t * vx) ** 2 + (y - s * uy - t * vy) ** 2 + (z - s * uz - t * vz) ** 2;
  return Math.min(
    toSegmentSq(x, y, z, ux, uy, uz),
    toSegmentSq(x, y, z, vx, vy, vz),
    toSegmentSq(x - ux, y - uy, z - uz, vx - ux, vy - uy, vz - uz),
  );
}
