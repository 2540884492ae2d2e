# A project that the ordinary C compiler builds, but for one object.
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(heddle 0.1 REQUIRED)

add_executable(devices devices.c)
target_link_libraries(devices heddle::runtime)

add_custom_command(OUTPUT heat.o COMMAND heddle::heddlecc -O2 -c ${EXAMPLE} -o heat.o)
add_executable(heat heat.o)
set_target_properties(heat PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(heat heddle::runtime)
