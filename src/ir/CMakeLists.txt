heddle_folder(ir base)
