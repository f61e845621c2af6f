# Defines ndexec::ndexec (shared) and ndexec::static.
include("${CMAKE_CURRENT_LIST_DIR}/ndexecTargets.cmake")
