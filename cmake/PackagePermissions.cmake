# Run by cpack on the tree that it is about to pack, whose directories have the packager's umask.
execute_process(COMMAND chmod -R go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
