// Orders points so that runs of them are compact, by cutting at medians as a k-d tree does
// (Bentley, 1975). Unlike a space-filling curve this has no jumps and no grid, so clumps and
// outliers cost nothing.

/** A point is x, y, z and a label. As an f32 the label is exact up to 2^24. */
export const POINT_NUMBERS = 4;
export const POINT_LABEL = 3;

const AXIS_SAMPLES = 32;
const FEW_AXIS_SAMPLES = 12;
const PIVOT_SAMPLES = 63;
const MIN_SAMPLED_RANGE = 1024;
const pivotSamples = new Float32Array(PIVOT_SAMPLES);

/** The axis along which a sample of the points spreads most, or -1 if they all coincide. */
function widestAxis(points: Float32Array, begin: number, end: number, samples: number): number {
  const step = Math.max(Math.floor((end - begin) / samples), 1);
  let widest = -1;
  let widestSpread = 0;
  for (let axis = 0; axis < 3; axis++) {
    let min = points[begin * POINT_NUMBERS + axis];
    let max = min;
    for (let i = begin + step; i < end; i += step) {
      const value = points[i * POINT_NUMBERS + axis];
      if (value < min) min = value;
      if (value > max) max = value;
    }
    if (max - min > widestSpread) {
      widest = axis;
      widestSpread = max - min;
    }
  }
  return widest < 0 && step > 1 ? widestAxis(points, begin, end, Infinity) : widest;
}

/** A value of about the wanted rank, after Floyd and Rivest, so that few passes are needed. */
function choosePivot(
  points: Float32Array,
  axis: number,
  low: number,
  high: number,
  rank: number,
): number {
  const length = high - low;
  if (length < MIN_SAMPLED_RANGE) return points[rank * POINT_NUMBERS + axis];
  for (let i = 0; i < PIVOT_SAMPLES; i++) {
    const index = low + Math.floor(((i + 0.5) * length) / PIVOT_SAMPLES);
    pivotSamples[i] = points[index * POINT_NUMBERS + axis];
  }
  // Erring toward the middle leaves the rank in the smaller part.
  const share = (rank - low) / length;
  return pivotSamples.sort()[Math.round((0.5 + (share - 0.5) * 0.9) * (PIVOT_SAMPLES - 1))];
}

/** The points as halves of two numbers, which move in fewer steps. No such half reads as a NaN. */
function pairsOf(points: Float32Array): Float64Array {
  return new Float64Array(points.buffer, points.byteOffset, points.length / 2);
}

/** Moves the points under `pivot` to the front with no branch, and returns where they end. */
function partition(
  points: Float32Array,
  halves: Float64Array,
  axis: number,
  low: number,
  end: number,
  pivot: number,
): number {
  let front = low;
  for (let i = low; i < end; i++) {
    const isUnder = +(points[i * POINT_NUMBERS + axis] < pivot);
    const first = halves[i * 2];
    const second = halves[i * 2 + 1];
    halves[i * 2] = halves[front * 2];
    halves[i * 2 + 1] = halves[front * 2 + 1];
    halves[front * 2] = first;
    halves[front * 2 + 1] = second;
    front += isUnder;
  }
  return front;
}

/** Rearranges points of up to 2^40 so that those before `rank` lie on one side of the rest. */
function cutPoints(
  points: Float32Array,
  halves: Float64Array,
  begin: number,
  end: number,
  rank: number,
): void {
  const axis = widestAxis(
    points,
    begin,
    end,
    end - begin < MIN_SAMPLED_RANGE ? FEW_AXIS_SAMPLES : AXIS_SAMPLES,
  );
  if (axis < 0) return;
  let low = begin;
  let high = end;
  for (;;) {
    const pivot = choosePivot(points, axis, low, high - 1, rank);
    let split = partition(points, halves, axis, low, high, pivot);
    if (split === low) {
      // The pivot is the least, so it is its equals that go to the front.
      split = partition(
        points,
        halves,
        axis,
        low,
        high,
        pivot + Math.max(Math.abs(pivot) * 2 ** -30, Number.MIN_VALUE),
      );
      if (split > rank) return;
    }
    if (split === rank) return;
    if (split < rank) low = split;
    else high = split;
  }
}

/** Where runs `first` to `end` are cut in two. The first part is the largest power of two. */
function middleRun(first: number, end: number): number {
  return first + (1 << (31 - Math.clz32(end - first - 1)));
}

/**
 * Sorts points into runs of `runLength`. Every aligned group of 2^n runs is compact too, so the
 * order is a tree with no pointers.
 */
export function sortIntoRuns(
  points: Float32Array,
  begin: number,
  end: number,
  runLength: number,
): void {
  const halves = pairsOf(points);
  const sort = (firstRun: number, endRun: number): void => {
    if (endRun - firstRun < 2) return;
    const middle = middleRun(firstRun, endRun);
    const last = Math.min(begin + endRun * runLength, end);
    cutPoints(points, halves, begin + firstRun * runLength, last, begin + middle * runLength);
    sort(firstRun, middle);
    sort(middle, endRun);
  };
  sort(0, Math.ceil((end - begin) / runLength));
}
