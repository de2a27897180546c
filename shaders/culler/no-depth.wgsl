// The early phase knows no depth yet: compare depth-test.wgsl.

const LATE = false;

fn is_hidden(box: CenteredBox) -> bool {
  return false;
}
