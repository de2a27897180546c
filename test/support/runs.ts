// How good a spatial order is, as a count rather than a time.

const RUN = 64;

function sides(points: number[][]): number[] {
  return [0, 1, 2].map((axis) => {
    const values = points.map((point) => point[axis]);
    return Math.max(...values) - Math.min(...values);
  });
}

/** The geometric mean of the summed sides of each run of 64 points, which no outlier can swamp. */
export function meanRunSize(points: number[][]): number {
  const logs = [];
  for (let first = 0; first + RUN <= points.length; first += RUN)
    logs.push(Math.log(sides(points.slice(first, first + RUN)).reduce((sum, side) => sum + side)));
  return Math.exp(logs.reduce((sum, log) => sum + log) / logs.length);
}

/** The points as a k-d tree's leaves hold them. Their number is 64 times a power of two. */
export function medianCutOrder(points: number[][]): number[][] {
  if (points.length <= RUN) return points;
  const lengths = sides(points);
  const axis = lengths.indexOf(Math.max(...lengths));
  const sorted = points.toSorted((a, b) => a[axis] - b[axis]);
  const half = sorted.length / 2;
  return [...medianCutOrder(sorted.slice(0, half)), ...medianCutOrder(sorted.slice(half))];
}
