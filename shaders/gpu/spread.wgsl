// Shares items among threads when there are fewer threads than items. Starting a thread is dear
// on software adapters, and neighbouring threads must read neighbouring memory on GPUs.

// Teams of this many threads walk through memory side by side: a warp for a GPU, and
// one vector's worth for a CPU, whose prefetcher then sees a single stream.
override SPREAD_STEP: u32 = 8u;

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

// How many neighbouring threads copy one record of so many parts. A warp must touch neighbouring
// words. A CPU has the record in its cache anyway, and would look it up again for each thread.
fn copiers_of(parts: u32) -> u32 {
  return select(1u, min(parts, 16u), SPREAD_STEP >= 32u);
}
