/* CMake wants a source file for the shared library, all of whose code comes from libndexec.a. */
typedef int NotEmpty;
