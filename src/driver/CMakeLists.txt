heddle_layer(driver frontend fortran cxx jit cpu emit xxhash)
