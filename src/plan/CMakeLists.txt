heddle_folder(plan analysis schedule target)
