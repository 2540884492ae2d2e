heddle_folder(depend analysis)
