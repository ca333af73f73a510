find_package(GTest REQUIRED)

# The headers of GoogleTest cost more than the tests, so each program is one file.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE rdma_qos ${arg_USES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test code costs far more time than it saves.
  target_compile_options(${name}_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
  add_test(NAME unit.${name} COMMAND ${name}_tests)
  set_tests_properties(unit.${name} PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

add_subdirectory(unit)
add_subdirectory(engine)
add_subdirectory(monitoring)
add_subdirectory(fuzz)
add_subdirectory(manual)
add_subdirectory(deploy)
if(RDMA_QOS_LAB)
  add_subdirectory(lab)
  add_subdirectory(system)
  add_subdirectory(packaging)
  foreach(host networkd network-manager ifupdown)
    add_test(NAME lab.boot.${host} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/boot/run ${PROJECT_BINARY_DIR} ${host})
    set_tests_properties(lab.boot.${host} PROPERTIES LABELS lab TIMEOUT 1200)
  endforeach()
  add_test(NAME lab.ansible CONFIGURATIONS OnDemand
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ansible/check-in-lab ${PROJECT_BINARY_DIR})
  add_test(NAME lab.release COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/release/check lab ${PROJECT_BINARY_DIR})
  set_tests_properties(lab.release PROPERTIES LABELS lab TIMEOUT 1800)
  add_test(NAME deps.lists COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portability/check-lists)
  add_test(NAME lab.deps CONFIGURATIONS OnDemand
    COMMAND ${PROJECT_BINARY_DIR}/lab-run ${CMAKE_CURRENT_SOURCE_DIR}/portability/deps-in-guest)
  set_tests_properties(lab.ansible lab.deps PROPERTIES LABELS on-demand TIMEOUT 1800)
  add_subdirectory(bench)
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_PREFIX})
# Fortification needs an optimised build.
if(CMAKE_BUILD_TYPE MATCHES "Rel")
  add_test(NAME hardening COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check-hardening $<TARGET_FILE:rdma-qosd>)
endif()
add_test(NAME ansible COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ansible/check-files
  ${PROJECT_SOURCE_DIR}/deploy/ansible/roles $<TARGET_FILE:rdma-qosd>)
add_test(NAME completion COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check-completion
  ${PROJECT_SOURCE_DIR}/packaging/bash-completion $<TARGET_FILE:rdma-qosd>)
add_test(NAME report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/report/check-replacing ${PROJECT_BINARY_DIR}/rdma-qosd-report)
add_test(NAME release COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/release/check host ${PROJECT_BINARY_DIR})
add_test(NAME structure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-structure)
