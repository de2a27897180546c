// #include ./base.wgsl

fn span_end(span: Span) -> f32 {
  return span.start.x + f32(span.length);
}
