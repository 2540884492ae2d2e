heddle_folder(analysis ir)
