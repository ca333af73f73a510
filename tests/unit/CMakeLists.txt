find_package(rapidcheck REQUIRED)

# One test program for each folder of src/ that has logic to test without a kernel.
function(add_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE rdma_qos::${name} GTest::gmock GTest::gtest_main ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test code costs far more time than it saves.
  target_compile_options(${name}_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
  add_test(NAME unit.${name} COMMAND ${name}_tests)
  set_tests_properties(unit.${name} PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

add_unit_tests(profile rdma_qos::drivers rapidcheck)
add_unit_tests(host rdma_qos::drivers)

foreach(folder model kernel drivers counters reconcile output daemon commands cli)
  add_unit_tests(${folder})
endforeach()

# AddressSanitizer cannot start under this test's cap on address space.
if(NOT RDMA_QOS_SANITIZE)
  add_test(NAME unit.hostile-files
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hostile-files $<TARGET_FILE:rdma-qosd>)
  set_tests_properties(unit.hostile-files PROPERTIES LABELS unit)
endif()
