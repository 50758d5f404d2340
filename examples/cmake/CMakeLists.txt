# Try:  cmake -B build/fast && cmake --build build/fast -j && time build/fast/patches
#       cmake -B build/plain -DUSE_LOOPWRIGHT=OFF && cmake --build build/plain -j && time build/plain/patches
cmake_minimum_required(VERSION 3.13)
project(patches C)

option(USE_LOOPWRIGHT "Optimize the loops of the filters" ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O3 -march=native -ffp-contract=off -Wall -Wextra)

add_library(filters STATIC filters/blur.c filters/covariance.c filters/image.c)
target_include_directories(filters PUBLIC filters)
add_executable(patches app/main.c)
target_link_libraries(patches filters)

if(USE_LOOPWRIGHT)
  # In your own project, the hint is the folder that the package is installed in, such as node_modules/loopwright.
  find_package(loopwright REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../..")
  loopwright_optimize(filters)
endif()
