heddle_layer(driver frontend fortran jit cpu emit xxhash)
