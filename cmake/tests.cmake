# Tests, benchmarks and fuzzers are found by name, and built only on request: `tests`, `benches`, `fuzzers`, or one
# program such as `unit_trace_test`. Each lands in the build folder under the same path as its source.

set(TEST_WARNINGS -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers)

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
add_library(support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_compile_options(support PUBLIC ${TEST_WARNINGS})
target_compile_definitions(support PUBLIC SOURCE_DIR="${CMAKE_SOURCE_DIR}" BUILD_DIR="${CMAKE_BINARY_DIR}"
                           DEFAULT_JDK="${DEFAULT_JDK}")
find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED check)
target_link_libraries(support PUBLIC collector agent seccomp ${CHECK_LDFLAGS})

# What the programs need at run time.
add_custom_target(test_subjects DEPENDS oomen)
if(TARGET liboomen)
  add_dependencies(test_subjects liboomen)
endif()

file(GLOB native_sources CONFIGURE_DEPENDS tests/native/*.c)
foreach(source ${native_sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(native_${name} SHARED EXCLUDE_FROM_ALL ${source})
  set_target_properties(native_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY tests/native)
  target_compile_options(native_${name} PRIVATE ${TEST_WARNINGS})
  target_link_libraries(native_${name} PRIVATE jni pthread ${CMAKE_DL_LIBS})
  add_dependencies(test_subjects native_${name})
endforeach()

# Only so that clang-tidy knows how they are compiled.
add_library(libc_gaps OBJECT EXCLUDE_FROM_ALL packaging/libc_gaps.c tests/musl/glibc_gaps.c)

function(add_programs group pattern)
  add_custom_target(${group})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/tests tests/${pattern})
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${folder}_${name} EXCLUDE_FROM_ALL tests/${source})
    set_target_properties(${folder}_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY tests/${folder})
    target_link_libraries(${folder}_${name} PRIVATE ${ARGN} support)
    add_dependencies(${folder}_${name} test_subjects)
    add_dependencies(${group} ${folder}_${name})
  endforeach()
endfunction()

add_programs(tests */*_test.c)
add_programs(benches bench/*_bench.c)
if(FUZZ)
  add_programs(fuzzers fuzz/*_fuzz.c -fsanitize=fuzzer)
else()
  # Only so that clang-tidy knows how they are compiled.
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
  if(fuzz_sources)
    add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
    target_link_libraries(fuzzers PRIVATE support)
  endif()
endif()
