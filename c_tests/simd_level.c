/* Prints the instruction set in use, from which scripts/test learns what this machine has. */
#include <ndexec.h>
#include <stdio.h>

int main() { return puts(ndx_simdLevel()) == EOF; }
