find_package(rapidcheck REQUIRED)

# One test program for each folder of src/ that has logic to test without a kernel.
function(add_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_test_program(${name} SOURCES ${sources} USES rdma_qos::${name} ${ARGN})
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
