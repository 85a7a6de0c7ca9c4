# Gives the target executor::executor, to FetchContent or add_subdirectory, and once
# installed, to find_package(executor).
cmake_minimum_required(VERSION 3.14)

file(STRINGS executor.h parts REGEX "^#define EXECUTOR_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" parts "${parts}")
list(JOIN parts . version)
project(executor VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(executor ${sources})
add_library(executor::executor ALIAS executor)
target_link_libraries(executor PRIVATE Threads::Threads)
target_include_directories(executor INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(executor PROPERTIES
    C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/executor)
write_basic_package_version_file(executor-config-version.cmake COMPATIBILITY SameMajorVersion)
file(WRITE ${PROJECT_BINARY_DIR}/executor-config.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/executor-targets.cmake)
]])
install(TARGETS executor EXPORT executor-targets)
install(EXPORT executor-targets NAMESPACE executor:: DESTINATION ${package})
install(FILES executor.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/executor-config.cmake
    ${PROJECT_BINARY_DIR}/executor-config-version.cmake DESTINATION ${package})
