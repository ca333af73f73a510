set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
option(CMAKE_UNITY_BUILD "Compile many files as one, which is several times as fast" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 50 CACHE STRING "How many files are compiled as one; 0 is all")

# Designated initializers leave out the fields that keep their default.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat-security
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these inside std::string and std::optional for correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(RDMA_QOS_WERROR)
  add_compile_options(-Werror)
endif()

include(CheckPIESupported)
check_pie_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fstack-protector-strong)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# Symbols are bound at the start, so calls need no detour through the PLT.
add_compile_options(-fno-plt)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)

if(RDMA_QOS_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
endif()
if(RDMA_QOS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(CMAKE_BUILD_TYPE MATCHES "Rel" AND NOT CMAKE_CXX_FLAGS MATCHES "_FORTIFY_SOURCE")
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
