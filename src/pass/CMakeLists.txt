heddle_folder(pass analysis schedule)
