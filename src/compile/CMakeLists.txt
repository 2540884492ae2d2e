heddle_folder(compile front jit pass emit xxhash)
