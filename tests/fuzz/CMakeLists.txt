# Without RDMA_QOS_FUZZ these are only listed, so that clang-tidy finds them.
function(add_fuzzer name)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(profile rdma_qos::drivers)
add_fuzzer(import rdma_qos::commands)
add_fuzzer(netlink rdma_qos::kernel)
add_fuzzer(lldp rdma_qos::commands)
