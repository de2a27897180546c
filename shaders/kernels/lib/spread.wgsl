// Shares items among threads when there are fewer threads than items. Starting a thread is dear
// on software adapters, and neighbouring threads must read neighbouring memory on GPUs.

// Teams of this many threads walk through memory side by side: a cache line's worth for a GPU, and
// one vector's worth for a CPU, whose prefetcher then sees a single stream.
const SPREAD_STEP = 8u;

// A thread's items are first, first + SPREAD_STEP and so on, before end.
struct Share {
  first: u32,
  end: u32,
}

fn spread(items: u32, thread: u32, workgroups: u32) -> Share {
  let threads = workgroups * 64u;
  let span = (items + threads - 1u) / threads * SPREAD_STEP;
  let begin = thread / SPREAD_STEP * span;
  return Share(begin + thread % SPREAD_STEP, min(begin + span, items));
}
