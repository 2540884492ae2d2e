heddle_folder(front ir)
