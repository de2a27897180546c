// #include ./frustum-camera.wgsl
// #include ./frustum-corners.wgsl
// #include ./frustum-exact.wgsl
// #include ./frustum-planes.wgsl
// #include ./frustum-queries.wgsl
