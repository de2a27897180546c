// #include ./frustum-camera.wgsl
// #include ./frustum-planes.wgsl
// #include ./frustum-queries.wgsl
