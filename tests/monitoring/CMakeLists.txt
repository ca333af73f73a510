add_executable(print_metrics print_metrics.cpp)
target_link_libraries(print_metrics PRIVATE rdma_qos)

add_test(NAME monitoring.alerts
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/promtool test rules ${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yml)
add_test(NAME monitoring.queries COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-queries $<TARGET_FILE:print_metrics>)
