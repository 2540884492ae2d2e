heddle_folder(pass depend schedule)
