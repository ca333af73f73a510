# Without RDMA_QOS_FUZZ these are only listed, so that clang-tidy finds them.
function(add_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(profile rdma_qos::profile)
add_fuzzer(import rdma_qos::import)
add_fuzzer(netlink rdma_qos::kernel)
add_fuzzer(lldp rdma_qos::core)
if(RDMA_QOS_FUZZ)
  # The rest of the doctor would bring in most of the product.
  target_sources(lldp_fuzzer PRIVATE
    ${PROJECT_SOURCE_DIR}/src/doctor/lldp.cpp ${PROJECT_SOURCE_DIR}/src/doctor/switch_comparison.cpp)
endif()
