#include "../common/host.h"
#include "speck.h"

BE_PROGRAM(program, 0, "../common/share.cl", "crypt.cl");

void crypt_blocks(int n, const uint32_t key[4], const uint32_t plain[n][2], uint32_t cipher[n][2])
{
    BeCall *call = be_begin(&program);
    uint32_t keys[ROUNDS];

    expand_key(key, keys);
    BE_LAUNCH(call, "encrypt", share_range(call, n), BE_VALUE(n), IN(call, keys, ROUNDS),
              IN(call, plain, n), OUT(call, cipher, n));
    be_end(call);
}
