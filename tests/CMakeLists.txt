find_package(GTest REQUIRED)

add_subdirectory(unit)
if(RDMA_QOS_LAB)
  add_subdirectory(lab)
  add_subdirectory(system)
endif()
