# Writes generated/PATH.inc, which holds the bytes of PATH as a string literal. It changes only when they do.
function(phaselens_embed_file path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  file(READ ${PROJECT_SOURCE_DIR}/${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${path}.inc CONTENT "\"@escapes@\"sv\n" @ONLY)
endfunction()
