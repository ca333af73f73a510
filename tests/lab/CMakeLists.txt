if(DEFINED ENV{RDMA_QOS_LAB_CACHE})
  set(default_cache $ENV{RDMA_QOS_LAB_CACHE})
else()
  set(default_cache ${PROJECT_BINARY_DIR}/lab-cache)
endif()
set(RDMA_QOS_LAB_CACHE ${default_cache} CACHE PATH "Where the lab keeps its kernel and modules")

# tests/lab/run with this build's cache, unless the environment names another.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lab-run
  CONTENT "#!/bin/sh
export RDMA_QOS_LAB_CACHE=\"\${RDMA_QOS_LAB_CACHE:-${RDMA_QOS_LAB_CACHE}}\"
exec '${CMAKE_CURRENT_SOURCE_DIR}/run' \"$@\"
"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                   WORLD_EXECUTE)

add_test(NAME lab.runner COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-runner ${PROJECT_BINARY_DIR}/lab-run)
set_tests_properties(lab.runner PROPERTIES LABELS lab TIMEOUT 1200)
