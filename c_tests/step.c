/* life_step, and the calls that describe the library. An argument names the expected vector level.
 */
#include "support.h"

#include <limits.h>

int main(int argc, char **argv) {
    int glider[4][3] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {0, 0, 0}};
    const int glider_after[4][3] = {{0, 0, 0}, {1, 0, 1}, {0, 1, 1}, {0, 1, 0}};
    OK(life_step(&glider[0][0], 4, 3));
    CHECK(!memcmp(glider, glider_after, sizeof glider));

    int corner[2][2] = {{1, 1}, {1, 0}};
    const int block[2][2] = {{1, 1}, {1, 1}};
    OK(life_step(&corner[0][0], 2, 2));
    CHECK(!memcmp(corner, block, sizeof block));

    OK(life_step(NULL, 0, 5));
    OK(life_step(NULL, INT_MAX, 0));

    const char *unknown = life_strerror(-1);
    CHECK(!strcmp(life_strerror(INT_MIN), unknown) && !strcmp(life_strerror(INT_MAX), unknown));
    for (int status = LIFE_OK; status <= LIFE_ERR_NOT_IN_PAST; status++)
        for (int other = -1; other < status; other++)
            CHECK(strcmp(life_strerror(status), life_strerror(other)));

    int major, minor, patch;
    CHECK(sscanf(life_version(), "%d.%d.%d", &major, &minor, &patch) == 3);
    CHECK(argc > 1 ? !strcmp(life_simd(), argv[1]) : strlen(life_simd()) > 0);
    return 0;
}
