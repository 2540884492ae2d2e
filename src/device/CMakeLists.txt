heddle_folder(device target emulator base ${CMAKE_DL_LIBS})
