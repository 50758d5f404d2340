# docs/tutorial.md goes through this project.
cmake_minimum_required(VERSION 3.13)
project(clips C)

add_executable(clips main.c features.c distances.c)
target_compile_options(clips PRIVATE -O3 -march=native -ffp-contract=off -Wall -Wextra)

# These two lines are all that loopwright needs.
find_package(loopwright REQUIRED)
loopwright_optimize(clips)
