# What `./build.sh install` and the packages put where. The program finds its agent in ../lib/oomen.

install(TARGETS oomen DESTINATION bin)
install(FILES ${CMAKE_BINARY_DIR}/liboomen.so DESTINATION lib/oomen)
install(FILES packaging/oomen.1 DESTINATION share/man/man1)
install(FILES packaging/oomen.bash DESTINATION share/bash-completion/completions RENAME oomen)
install(FILES packaging/prometheus-rules.yml packaging/grafana-dashboard.json DESTINATION share/oomen)
install(FILES README.md DESTINATION share/doc/oomen OPTIONAL)
install(DIRECTORY docs packaging/examples DESTINATION share/doc/oomen)

# The program as it is packaged: static, so that it runs with any C library.
list(TRANSFORM COLLECTOR_LIBRARIES REPLACE ".+" "-l:lib\\0.a" OUTPUT_VARIABLE static_libraries)
add_executable(oomen_portable EXCLUDE_FROM_ALL collector/main.c packaging/static_lookup.c)
add_dependencies(oomen_portable collector)
set_target_properties(oomen_portable PROPERTIES LINK_DEPENDS $<TARGET_FILE:collector>)
target_link_libraries(oomen_portable PRIVATE $<TARGET_FILE:collector> model graph ${static_libraries} resolv ${CMAKE_DL_LIBS})
target_link_options(oomen_portable PRIVATE -static-pie LINKER:--gc-sections)
