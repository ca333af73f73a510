add_executable(bench EXCLUDE_FROM_ALL footprint.cpp measuring.cpp rack.cpp scale.cpp speed.cpp)
target_link_libraries(bench PRIVATE lab_support fmt::fmt)
target_compile_definitions(bench PRIVATE BASELINE="${CMAKE_CURRENT_SOURCE_DIR}/baseline")
target_compile_options(bench PRIVATE -O0 -U_FORTIFY_SOURCE)

add_executable(empty_program EXCLUDE_FROM_ALL empty_program.cpp)
target_link_libraries(empty_program PRIVATE -Wl,--no-as-needed rdma_qos)
