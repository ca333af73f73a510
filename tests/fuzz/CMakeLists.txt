# Without RDMA_QOS_FUZZ these are only listed, so that clang-tidy finds them.
foreach(name profile import netlink lldp probe)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE rdma_qos)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
