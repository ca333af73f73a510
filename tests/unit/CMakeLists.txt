find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS profile/*.cpp)
add_test_program(profile SOURCES ${sources} USES rdma_qos::profile rdma_qos::drivers rapidcheck)

# The other folders share a program, because GoogleTest's headers cost more than the tests.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/unit/profile/[^/]*$")
add_test_program(logic SOURCES ${sources} USES rdma_qos::cli)

# AddressSanitizer cannot start under this test's cap on address space.
if(NOT RDMA_QOS_SANITIZE)
  add_test(NAME unit.hostile-files
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hostile-files $<TARGET_FILE:rdma-qosd>)
  set_tests_properties(unit.hostile-files PROPERTIES LABELS unit)
endif()
