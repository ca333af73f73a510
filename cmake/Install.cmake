# systemd looks under /usr and /usr/local only, so its files follow the prefix.
set(RDMA_QOS_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd units go")

install(TARGETS rdma-qosd RUNTIME DESTINATION ${CMAKE_INSTALL_SBINDIR})
# Jobs run --env, and an ordinary user's PATH has no sbin.
install(CODE "
  set(sbin \"${CMAKE_INSTALL_SBINDIR}\")
  set(bin \"${CMAKE_INSTALL_BINDIR}\")")
install(SCRIPT cmake/LinkProgram.cmake)

configure_file(tools/rdma-qosd-report rdma-qosd-report @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/rdma-qosd-report DESTINATION ${CMAKE_INSTALL_BINDIR})

foreach(unit rdma-qosd.service rdma-qosd-online.service rdma-qosd-wait.service)
  configure_file(systemd/${unit}.in ${unit} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${unit} DESTINATION ${RDMA_QOS_UNIT_DIR})
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/network-online.target.wants)
file(CREATE_LINK ../rdma-qosd-online.service
  ${PROJECT_BINARY_DIR}/network-online.target.wants/rdma-qosd-online.service SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/network-online.target.wants DESTINATION ${RDMA_QOS_UNIT_DIR})
install(FILES systemd/modules-load.conf DESTINATION lib/modules-load.d RENAME rdma-qosd.conf)
install(FILES systemd/rdma-qosd.catalog DESTINATION lib/systemd/catalog)
# The unit lets the daemon keep its metrics here. An installation without root does without it.
install(CODE [[execute_process(COMMAND install -d -m 755 "$ENV{DESTDIR}/var/lib/rdma-qosd" ERROR_QUIET)]])

include(cmake/Manual.cmake)
install(FILES config/rdma-qos.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/rdma-qosd)

install(FILES packaging/bash-completion
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME rdma-qosd)
install(DIRECTORY deploy/ansible deploy/kubernetes monitoring
  DESTINATION ${CMAKE_INSTALL_DATADIR}/rdma-qosd)
install(DIRECTORY deploy/helm/rdma-qosd DESTINATION ${CMAKE_INSTALL_DATADIR}/rdma-qosd/helm)
foreach(gate nhc-check nhc.conf node-problem-detector.json slurm-check slurm.conf)
  configure_file(deploy/gates/${gate} gates/${gate} @ONLY)
endforeach()
set(gates ${PROJECT_BINARY_DIR}/gates)
install(PROGRAMS ${gates}/nhc-check ${gates}/slurm-check DESTINATION ${CMAKE_INSTALL_DATADIR}/rdma-qosd/gates)
install(FILES ${gates}/nhc.conf ${gates}/node-problem-detector.json ${gates}/slurm.conf
  DESTINATION ${CMAKE_INSTALL_DATADIR}/rdma-qosd/gates)

install(DIRECTORY DESTINATION ${RDMA_QOS_PROFILE_DIR}/rdma-qos.d)
# The profile is the operator's file. A dangling link counts too: it may lead to an unmounted disk.
install(CODE "
  set(profile \"\$ENV{DESTDIR}${RDMA_QOS_PROFILE_DIR}/rdma-qos.yaml\")
  if(EXISTS \"\${profile}\" OR IS_SYMLINK \"\${profile}\")
    message(STATUS \"Keeping: \${profile}\")
  else()
    file(INSTALL \"${PROJECT_SOURCE_DIR}/config/rdma-qos.yaml\" DESTINATION \"${RDMA_QOS_PROFILE_DIR}\"
         PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  endif()")
