set(RDMA_QOS_LAB_SHARDS 4 CACHE STRING "How many guests share the system tests")

# Optimising test code costs far more time than it saves.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(lab_support OBJECT ${support_sources})
target_include_directories(lab_support PUBLIC .)
target_link_libraries(lab_support
  PUBLIC GTest::gtest
  PRIVATE PkgConfig::systemd PkgConfig::yaml nlohmann_json::nlohmann_json util)
target_compile_definitions(lab_support PRIVATE RACK="${PROJECT_SOURCE_DIR}/tests/lab/rack")
# The harness polls inside an emulator, where its speed does show. As an object it is linked first,
# so that its optimised copies of library templates are the ones kept.
target_compile_options(lab_support PRIVATE -O1)

set(RDMA_QOS_LAB_TESTS "*/*_test.cpp" CACHE STRING "Which system tests to build; fewer build faster")
file(GLOB test_sources CONFIGURE_DEPENDS ${RDMA_QOS_LAB_TESTS})
list(FILTER test_sources EXCLUDE REGEX "/(support|package)/[^/]*$")
add_executable(system_tests ${test_sources})
target_link_libraries(system_tests PRIVATE lab_support)

add_library(forgetful_provider MODULE probe/forgetful_provider.cpp)
add_executable(nonsense_peer probe/nonsense_peer.cpp)
target_link_libraries(nonsense_peer PRIVATE rdma_qos)
add_dependencies(system_tests forgetful_provider nonsense_peer)
target_compile_definitions(system_tests PRIVATE
  FORGETFUL_PROVIDER="$<TARGET_FILE:forgetful_provider>" NONSENSE_PEER="$<TARGET_FILE:nonsense_peer>")

add_executable(package_tests package/package_test.cpp)
target_link_libraries(package_tests PRIVATE lab_support)

# GoogleTest deals the tests out in turn, which makes the shards about equally long. Their
# cost starts them first, so that short tests fill the end of the run.
foreach(shard RANGE 1 ${RDMA_QOS_LAB_SHARDS})
  math(EXPR index "${shard} - 1")
  add_test(NAME lab.system.${shard} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
  set_tests_properties(lab.system.${shard} PROPERTIES LABELS lab TIMEOUT 1800 COST 1000
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${RDMA_QOS_LAB_SHARDS};GTEST_SHARD_INDEX=${index}")
endforeach()

add_test(NAME lab.lockdown
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} --gtest_filter=Lockdown.*)
set_tests_properties(lab.lockdown PROPERTIES LABELS lab TIMEOUT 1800)
