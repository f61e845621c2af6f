/* The smallest host: succeeds if the library is that of the header, and computes. */
#include <ndexec.h>
#include <string.h>

int main(void) {
    int32_t x[] = {3, 1, 2};
    int64_t info[NDX_MAX_SHAPE_INFO_LENGTH];
    return strcmp(ndx_version(), NDX_VERSION) ||
           ndx_shapeInfoBuild(NDX_DTYPE_I32, 1, (int64_t[]){3}, NULL, info) ||
           ndx_execSort(x, info, false) || x[0] != 1 || x[1] != 2 || x[2] != 3;
}
