using Hybrid;

public static class Crypt
{
    const int Rounds = 27;

    static uint RotateLeft(uint word, int bits) => word << bits | word >> (32 - bits);

    static uint[] ExpandKey(uint[] key)
    {
        var keys = new uint[Rounds];
        uint[] words = { key[2], key[1], key[0] };

        keys[0] = key[3];
        for (uint round = 0; round + 1 < Rounds; round++) {
            words[round % 3] = (RotateLeft(words[round % 3], 24) + keys[round]) ^ round;
            keys[round + 1] = RotateLeft(keys[round], 3) ^ words[round % 3];
        }
        return keys;
    }

    public static void crypt_blocks(int n, uint[] key, uint[,] plain, uint[,] cipher)
    {
        uint[] keys = ExpandKey(key);

        Parallel.For(0, n, i => {
            uint x = plain[i, 0];
            uint y = plain[i, 1];

            for (int round = 0; round < Rounds; round++) {
                x = (RotateLeft(x, 24) + y) ^ keys[round];
                y = RotateLeft(y, 3) ^ x;
            }
            cipher[i, 0] = x;
            cipher[i, 1] = y;
        });
    }
}
