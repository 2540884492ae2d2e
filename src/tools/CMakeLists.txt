heddle_folder(tools jit)
