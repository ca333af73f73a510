# The real drivers, reconcile loop and daemon, on a kernel that only stores values.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_test_program(engine SOURCES ${sources})
target_include_directories(engine_tests PRIVATE ../unit)
