find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_test_program(logic SOURCES ${sources} USES rapidcheck)

# AddressSanitizer cannot start under this test's cap on address space.
if(NOT RDMA_QOS_SANITIZE)
  add_test(NAME unit.hostile-files
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hostile-files $<TARGET_FILE:rdma-qosd>)
  set_tests_properties(unit.hostile-files PROPERTIES LABELS unit)
endif()
