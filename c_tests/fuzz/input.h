/* The fuzzer's bytes, as a series of choices. */
#include "../support.h"

static const uint8_t *input, *input_end;

static int take(int choices) {
    int value = 0;
    for (int range = 1; range < choices && input < input_end; range <<= 8)
        value = value << 8 | *input++;
    return value % choices;
}
