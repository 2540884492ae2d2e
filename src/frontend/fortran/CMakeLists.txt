heddle_layer(fortran reading dependence xxhash m)
