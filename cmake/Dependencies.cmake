include(FetchContent)

# Defines cemkit_dep_<package> from an installed header-only library, or else from a pinned release.
# Only its include path is used, so that the program needs no shared library at run time.
function(cemkit_header_library package version target repository tag include_folder)
  add_library(cemkit_dep_${package} INTERFACE)
  find_package(${package} ${version} CONFIG QUIET)
  if(${package}_FOUND)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  else()
    message(STATUS "Fetching ${package} ${tag}")
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON
                         SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${package})
    FetchContent_GetProperties(${package} SOURCE_DIR source)
    set(folders ${source}/${include_folder})
  endif()
  target_include_directories(cemkit_dep_${package} SYSTEM INTERFACE "$<BUILD_INTERFACE:${folders}>")
  set(cemkit_${package}_folders ${folders} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)
cemkit_header_library(xsimd 8.1 xsimd https://github.com/xtensor-stack/xsimd 8.1.0 include)
# Models are compiled against xsimd, so its headers go wherever cemkit does.
find_file(CEMKIT_XSIMD_FOLDER xsimd PATHS ${cemkit_xsimd_folders} NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
find_file(CEMKIT_XSIMD_LICENCE NAMES LICENSE copyright PATHS ${CEMKIT_XSIMD_FOLDER}/../..
          PATH_SUFFIXES share/doc/libxsimd-dev share/licenses/xsimd share/licenses/xsimd-devel
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "xsimd's licence, to go with its headers")
cemkit_header_library(Eigen3 3.4 Eigen3::Eigen https://gitlab.com/libeigen/eigen 3.4.0 .)
cemkit_header_library(nlohmann_json 3.10 nlohmann_json::nlohmann_json
                      https://github.com/nlohmann/json v3.11.2 single_include)
if(CEMKIT_PROGRAM)
  cemkit_header_library(CLI11 2.1 CLI11::CLI11 https://github.com/CLIUtils/CLI11 v2.1.2 include)
  cemkit_header_library(tomlplusplus 3.3 tomlplusplus::tomlplusplus
                        https://github.com/marzer/tomlplusplus v3.3.0 include)
endif()

# Debian ships cpp-httplib as a compiled library, whose flags only pkg-config knows.
if(CEMKIT_PROGRAM)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(debian_httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
  endif()
  if(debian_httplib_FOUND)
    add_library(cemkit_dep_httplib ALIAS PkgConfig::debian_httplib)
  else()
    cemkit_header_library(httplib 0.11 httplib::httplib https://github.com/yhirose/cpp-httplib
                          v0.11.4 .)
  endif()
endif()
