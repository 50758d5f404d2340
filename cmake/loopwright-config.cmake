# What find_package(loopwright) looks for.
include("${CMAKE_CURRENT_LIST_DIR}/Loopwright.cmake")
