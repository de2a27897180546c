// The clusters that step 1 passes to step 2, for all views of a call. Two counts for each view come
// first, then each view's list: undecided clusters from its front, and decided ones from its back.

const OUTCOME_SHIFT = 24u;
const CLUSTER_BITS = (1u << OUTCOME_SHIFT) - 1u;

struct ViewBatch {
  first: u32,
  count: u32,
  // Of the whole call.
  total: u32,
  cluster_count: u32,
}

fn survivor_count_index(view: u32, decided: bool) -> u32 {
  return 2u * view + u32(decided);
}

fn survivor_index(views: ViewBatch, view: u32, index: u32, decided: bool) -> u32 {
  return 2u * views.total + view * views.cluster_count + select(index, views.cluster_count - 1u - index, decided);
}
