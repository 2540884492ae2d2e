heddle_folder(jit plan pass emit device)
