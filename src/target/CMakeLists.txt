heddle_folder(target base)
