heddle_folder(base m pthread)
