heddle_folder(compile front
              $<TARGET_NAME_IF_EXISTS:jit> $<TARGET_NAME_IF_EXISTS:pass> $<TARGET_NAME_IF_EXISTS:emit> plan xxhash)
