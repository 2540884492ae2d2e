heddle_folder(schedule base)
