/*
 * The patterns that idioms are made from. In each, $a and $b are generated values, $r is the int
 * that it works out, $u makes a name unique, $i counts the rows, and $for is the head of a loop
 * over them.
 */
#include "harness/fuzz/patterns.h"

static const char *const sequential[] = {
    "if ($a > $b) goto skip$u;\n"
    "$r = $a - $b;\n"
    "skip$u: $r += 1;\n",

    "for (int k$u = 0; k$u < 4; k$u++) for (int l$u = 0; l$u < 3; l$u++) {\n"
    "if (k$u * l$u > ($a & 7)) goto out$u;\n"
    "$r += $b + k$u;\n"
    "}\n"
    "out$u: $r++;\n",

    "double _Complex z$u = $a + $b * _Complex_I;\n"
    "z$u = z$u * conj(z$u + 1) / 2;\n"
    "$r = (int)(creal(z$u) - cimag(z$u)) % 997;\n",

    "_Float16 half$u = (_Float16)($a * 7.25);\n"
    "$r = (int)(float)half$u;\n",

    "struct __attribute__((packed)) { char c; int i; short s; } packed$u = { 1, $a, 2 };\n"
    "packed$u.s = (short)$b;\n"
    "$r = packed$u.c + packed$u.i - packed$u.s;\n",

    "union { float f; unsigned u; unsigned char b[4]; } pun$u = { (float)$a };\n"
    "pun$u.b[0] = (unsigned char)$b;\n"
    "$r = (int)(pun$u.u % 997);\n",

    "struct { int low : 5; unsigned high : 9; } bits$u = { 0, 3 };\n"
    "bits$u.low = $a % 16;\n"
    "bits$u.high += (unsigned)$b;\n"
    "$r = bits$u.low + bits$u.high;\n",

    "double whole$u;\n"
    "int power$u;\n"
    "$r = (int)(8 * modf($a / 8.0, &whole$u)) + (int)(1024 * frexp($b, &power$u));\n"
    "$r += (int)whole$u + power$u + (fpclassify((float)$a) == FP_ZERO);\n",

    "assert($a < 5000);\n"
    "$r = $b;\n"
    "if ($r < -5000) {\n"
    "printf(\"%d\", $r);\n"
    "exit(1);\n"
    "}\n",
};

/* These are large enough to be tiled, or to run as wavefronts, at the greater extents. */
static const char *const nests[] = {
    "int wide$u = n * n / 5 + 3;\n"
    "unsigned *one$u = malloc(4 * (size_t)(n + 3) * (size_t)wide$u), *two$u = malloc(4 * "
    "(size_t)(n + 3) * (size_t)wide$u);\n"
    "unsigned *last$u = calloc((size_t)(n + 3) * (size_t)wide$u, 4), seed$u = 0;\n"
    "$for seed$u += (unsigned)$a;\n"
    "if (!one$u || !two$u) abort();\n"
    "#pragma omp parallel for\n"
    "for (int y$u = 0; y$u < n + 3; y$u++) for (int x$u = 0; x$u < wide$u; x$u++)\n"
    "one$u[y$u * wide$u + x$u] = seed$u * (unsigned)(x$u + 1) + (unsigned)(y$u * y$u);\n"
    "#pragma omp parallel for\n"
    "for (int y$u = 1; y$u < n + 2; y$u++) for (int x$u = 1; x$u < wide$u; x$u++)\n"
    "two$u[y$u * wide$u + x$u] = one$u[(y$u - 1) * wide$u + x$u - 1] * one$u[(y$u + 1) * wide$u + "
    "x$u];\n"
    "#pragma omp parallel for\n"
    "for (int y$u = 1; y$u <= n; y$u++) for (int x$u = 1; x$u < wide$u; x$u++)\n"
    "last$u[y$u * wide$u + x$u] = two$u[(y$u + 1) * wide$u + x$u] - 3 * two$u[y$u * wide$u + x$u] "
    "+ one$u[y$u * wide$u];\n"
    "free(one$u), free(two$u);\n"
    "for (int x$u = 0; x$u < (n + 3) * wide$u; x$u++) $r = ($r * 3 + (int)(last$u[x$u] % 97)) % "
    "997;\n"
    "free(last$u);\n",

    "static unsigned left$u[182 * 182], made$u[182 * 182];\n"
    "$for for (int x$u = 0; x$u < n; x$u++) left$u[$i * n + x$u] = (unsigned)($a + x$u * x$u);\n"
    "#pragma omp parallel for\n"
    "for (int y$u = 0; y$u < n; y$u++) {\n"
    "unsigned *to$u = made$u + y$u * n;\n"
    "for (int x$u = m % 3; x$u < n; x$u++) {\n"
    "const unsigned *across$u = left$u + y$u * n, *down$u = left$u + x$u;\n"
    "unsigned sum$u = 0;\n"
    "for (int k$u = n; k$u > m % 5; k$u--) sum$u += *across$u++ * *down$u, down$u += n;\n"
    "*to$u++ = sum$u;\n"
    "}\n"
    "}\n"
    "$for $r += (int)(made$u[$i * n + $i / 2] % 97);\n",

    "static unsigned best$u[183][400];\n"
    "int weights$u[182];\n"
    "$for weights$u[$i] = $a & 31;\n"
    "for (int t$u = 0; t$u < n; t$u++) {\n"
    "#pragma omp parallel for\n"
    "for (int x$u = 0; x$u < 400; x$u++)\n"
    "best$u[t$u + 1][x$u] = best$u[t$u][x$u] + (x$u >= weights$u[t$u] ? best$u[t$u][x$u - "
    "weights$u[t$u]] : 1);\n"
    "}\n"
    "$for $r += (int)(best$u[n][2 * $i] % 97);\n",

    "int size$u = n * n * n / 8 + 3;\n"
    "unsigned *now$u = calloc((size_t)size$u, 4), *then$u = calloc((size_t)size$u, 4);\n"
    "$for now$u[$i * 977 % size$u] = (unsigned)$a;\n"
    "for (int t$u = 0; t$u < 9 + m % 4; t$u++) {\n"
    "#pragma omp parallel for\n"
    "for (int x$u = 1; x$u < size$u - 1; x$u++) then$u[x$u] = now$u[x$u - 1] + 3 * now$u[x$u "
    "+ 1] - then$u[x$u] + (unsigned)t$u;\n"
    "unsigned *held$u = now$u;\n"
    "now$u = then$u;\n"
    "then$u = held$u;\n"
    "}\n"
    "for (int x$u = 0; x$u < size$u; x$u++) $r = ($r * 3 + (int)(now$u[x$u] % 97)) % 997;\n"
    "free(now$u), free(then$u);\n",

    "int wide$u = n * n / 8 + 3;\n"
    "unsigned *all$u = calloc(3 * (size_t)(n + 1) * (size_t)wide$u, 4);\n"
    "unsigned *past$u = all$u, *now$u = past$u + (n + 1) * wide$u, *next$u = now$u + (n + 1) "
    "* wide$u, *held$u;\n"
    "$for now$u[$i * wide$u + $i % 3] = (unsigned)$a;\n"
    "for (int t$u = 1; t$u <= 8 + m % 3; t$u++) {\n"
    "#pragma omp parallel for\n"
    "for (int y$u = 1; y$u < n; y$u++) for (int x$u = 1; x$u < wide$u; x$u++)\n"
    "next$u[y$u * wide$u + x$u] = now$u[(y$u + 1) * wide$u + x$u] + now$u[(y$u - 1) * wide$u "
    "+ x$u - 1] - past$u[y$u * wide$u + x$u];\n"
    "held$u = past$u, past$u = now$u, now$u = next$u, next$u = held$u;\n"
    "}\n"
    "for (int x$u = 0; x$u < n * wide$u; x$u++) $r = ($r * 3 + (int)(now$u[x$u] % 97)) % 997;\n"
    "free(all$u);\n",

    "static unsigned grid$u[182][182], next$u[182][182];\n"
    "$for for (int x$u = 0; x$u < n; x$u++) grid$u[$i][x$u] = (unsigned)($a + x$u);\n"
    "#pragma omp parallel\n"
    "for (int t$u = 0; t$u < m % 23; t$u++) {\n"
    "#pragma omp for\n"
    "for (int y$u = 1; y$u < n - 1; y$u++) for (int x$u = 1; x$u < n - 1; x$u++)\n"
    "next$u[y$u][x$u] = grid$u[y$u - 1][x$u] + 2 * grid$u[y$u + 1][x$u + 1] - "
    "grid$u[y$u][x$u - 1];\n"
    "#pragma omp for\n"
    "for (int y$u = 1; y$u < n - 1; y$u++) for (int x$u = 1; x$u < n - 1; x$u++) "
    "grid$u[y$u][x$u] = next$u[y$u][x$u];\n"
    "}\n"
    "$for $r += (int)(grid$u[$i][n / 2] % 97);\n",

    "static unsigned square$u[182][182];\n"
    "$for for (int x$u = 0; x$u < n; x$u++) square$u[$i][x$u] = (unsigned)($a + x$u * x$u);\n"
    "for (int k$u = 0; k$u < n; k$u++) {\n"
    "for (int y$u = k$u + 1; y$u < n; y$u++) square$u[y$u][k$u] += square$u[k$u][k$u];\n"
    "#pragma omp parallel for\n"
    "for (int y$u = k$u + 1; y$u < n; y$u++) for (int x$u = k$u + 1; x$u < n; x$u++)\n"
    "square$u[y$u][x$u] -= square$u[y$u][k$u] * square$u[k$u][x$u];\n"
    "}\n"
    "$for $r += (int)(square$u[$i][n - 1 - $i] % 97);\n",

    "static unsigned table$u[2][182][1100];\n"
    "$for table$u[$i & 1][$i + 1][0] = (unsigned)$a;\n"
    "#pragma omp parallel for\n"
    "for (int k$u = 0; k$u < 2; k$u++) for (int y$u = 1; y$u <= n; y$u++) for (int x$u = 1; "
    "x$u < 6 * n; x$u++)\n"
    "table$u[k$u][y$u][x$u] = 3 * table$u[k$u][y$u][x$u - 1] + table$u[k$u][y$u - 1][x$u] - "
    "table$u[k$u][y$u - 1][x$u - 1] + 1;\n"
    "$for $r += (int)(table$u[$i & 1][$i + 1][5 * $i] % 97);\n",
};

static const char *const parallel[] = {
    "float signal$u[256] = { 0 }, filtered$u[192];\n"
    "$for signal$u[$i + 3] = (float)($a & 15);\n"
    "#pragma omp parallel for\n"
    "$for {\n"
    "float sum$u = (float)($i & 3);\n"
    "for (int k$u = 0; k$u < n / 3; k$u++) sum$u += signal$u[$i + k$u] * signal$u[k$u];\n"
    "filtered$u[$i] = sum$u;\n"
    "}\n"
    "$for $r += (int)filtered$u[$i] % 97;\n",

    "double tree$u[192][24];\n"
    "#pragma omp parallel for\n"
    "$for {\n"
    "for (int k$u = 0; k$u < 24; k$u++) tree$u[$i][k$u] = ($a + k$u) & 7;\n"
    "for (int t$u = 23; t$u > 3; t$u--)\n"
    "for (int k$u = 0; k$u < t$u; k$u++) tree$u[$i][k$u] += tree$u[$i][k$u + 1];\n"
    "}\n"
    "$for $r += (int)tree$u[$i][$i & 3] % 97;\n",

    "int scratch$u[6], last$u = 0;\n"
    "#pragma omp parallel private(scratch$u)\n"
    "#pragma omp for reduction(+ : $r)\n"
    "$for {\n"
    "for (int k$u = 0; k$u < 6; k$u++) scratch$u[k$u] = $a + k$u;\n"
    "$r += scratch$u[$b & 3] + last$u;\n"
    "}\n",

    "static int scratch$u[4];\n"
    "#pragma omp threadprivate(scratch$u)\n"
    "#pragma omp parallel for reduction(+ : $r)\n"
    "$for {\n"
    "for (int k$u = 0; k$u < 4; k$u++) scratch$u[k$u] = $a * k$u;\n"
    "$r += scratch$u[$b & 3];\n"
    "}\n",

    "int parts$u[3] = { 0 };\n"
    "#pragma omp parallel num_threads(3)\n"
    "{\n"
    "int id$u = omp_get_thread_num();\n"
    "#pragma omp for\n"
    "$for {\n"
    "parts$u[id$u] += $a;\n"
    "}\n"
    "}\n"
    "$r = parts$u[0] + parts$u[1] + parts$u[2];\n",

    "int out$u[200] = { 0 };\n"
    "#pragma omp parallel num_threads(2)\n"
    "{\n"
    "int from$u = n * omp_get_thread_num() / omp_get_num_threads();\n"
    "int to$u = n * (omp_get_thread_num() + 1) / omp_get_num_threads();\n"
    "for (int $i = from$u; $i < to$u; $i++) {\n"
    "out$u[$i] = $a;\n"
    "}\n"
    "}\n"
    "$for $r += out$u[$i] * ($i % 3);\n",

    "int two$u[2][200] = { { 0 } };\n"
    "#pragma omp parallel\n"
    "{\n"
    "int *from$u = two$u[0], *to$u = two$u[1];\n"
    "for (int k$u = 0; k$u < 3; k$u++) {\n"
    "#pragma omp for\n"
    "$for {\n"
    "to$u[$i] = from$u[n - 1 - $i] + $a;\n"
    "}\n"
    "int *held$u = from$u;\n"
    "from$u = to$u;\n"
    "to$u = held$u;\n"
    "}\n"
    "}\n"
    "$for $r += two$u[1][$i] * ($i % 3);\n",

    "int *rows$u[200];\n"
    "$for rows$u[$i] = calloc(3 + (size_t)$i % 2, sizeof(int));\n"
    "#pragma omp parallel for\n"
    "$for {\n"
    "rows$u[$i][2 + $i % 2] = $a;\n"
    "rows$u[$i][$b & 1] += $i;\n"
    "}\n"
    "$for $r += rows$u[$i][2] + rows$u[$i][1], free(rows$u[$i]);\n",

    "int block$u[400] = { 0 };\n"
    "struct { int count; int *items; } lists$u[200];\n"
    "$for lists$u[$i].count = 1 + $i % 2, lists$u[$i].items = block$u + 2 * (n - 1 - $i);\n"
    "#pragma omp parallel for\n"
    "$for {\n"
    "for (int k$u = 0; k$u < lists$u[$i].count; k$u++) lists$u[$i].items[k$u] = $a + k$u;\n"
    "}\n"
    "$for $r += block$u[2 * $i] - block$u[2 * $i + 1] * ($i % 3);\n",

    "int best$u = 5000;\n"
    "#pragma omp parallel for\n"
    "$for {\n"
    "int own$u = $a * 200 + $i;\n"
    "#pragma omp critical\n"
    "if (own$u < best$u) {\n"
    "best$u = own$u;\n"
    "$r = $i;\n"
    "}\n"
    "}\n",

    "int sums$u[200], sum$u = 0;\n"
    "#pragma omp parallel for reduction(inscan, + : sum$u)\n"
    "$for {\n"
    "sum$u += $a;\n"
    "#pragma omp scan inclusive(sum$u)\n"
    "sums$u[$i] = sum$u;\n"
    "}\n"
    "$r = sums$u[n / 2] + sum$u;\n",

    "#pragma omp declare reduction(either$u : int : omp_out |= omp_in) initializer(omp_priv = 0)\n"
    "#pragma omp parallel for reduction(either$u : $r)\n"
    "$for {\n"
    "$r |= 1 << ($a & 15);\n"
    "}\n",

    "int tops$u[4] = { 0 };\n"
    "_Pragma(\"omp parallel for\")\n"
    "$for {\n"
    "int own$u = $a, bin$u = $b & 3;\n"
    "#pragma omp atomic compare\n"
    "if (tops$u[bin$u] < own$u) { tops$u[bin$u] = own$u; }\n"
    "}\n"
    "$r = tops$u[0] + 2 * tops$u[1] + 3 * tops$u[2] - tops$u[3];\n",

    "#pragma omp teams loop reduction(+ : $r)\n"
    "$for {\n"
    "$r += $a;\n"
    "}\n",
};

/* These are C and C++ alike: statistics, a warp, a table of rows, planes, a chain and a window. */
static const char *const filters[] = {
    "static unsigned char levels$u[182][182];\n"
    "static int counts$u[256];\n"
    "static long long wide$u[64];\n"
    "int low$u = 999, changed$u = 0;\n"
    "double sum$u = m;\n"
    "float peak$u = -1;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) levels$u[$i][x$u] = (unsigned char)($a + x$u * x$u);\n"
    "for (int x$u = 0; x$u < 256; x$u++) counts$u[x$u] = 0, wide$u[x$u / 4] = x$u;\n"
    "$for for (int x$u = m % 2; x$u < n; x$u++) {\n"
    "int level$u = levels$u[$i][x$u];\n"
    "counts$u[level$u] += x$u & 3;\n"
    "wide$u[level$u / 4]++;\n"
    "if (level$u < low$u) low$u = level$u;\n"
    "if ((float)level$u * 0.5F > peak$u) peak$u = (float)level$u * 0.5F;\n"
    "if (level$u > 99) changed$u++, levels$u[$i][x$u] = 0;\n"
    "sum$u += level$u;\n"
    "}\n"
    "for (int x$u = 0; x$u < 256; x$u++) $r = ($r * 3 + counts$u[x$u] + (int)wide$u[x$u / 4]) % "
    "997;\n"
    "$r += low$u + changed$u + (int)sum$u + (int)(2 * peak$u) + levels$u[n / 2][n / 3];\n",

    "static int cells$u[182 * 182], warped$u[182 * 182];\n"
    "const int *from$u = cells$u;\n"
    "float scale$u = (float)(m % 9 + 1) / 4, shift$u = (float)(m % 5) - 2.5F;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) cells$u[$i * n + x$u] = $a + x$u;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) {\n"
    "float across$u = (float)x$u * scale$u + shift$u, down$u = (float)$i * 0.75F - (float)x$u * "
    "0.25F;\n"
    "across$u = across$u < 0 ? 0 : across$u > (float)(n - 1) ? (float)(n - 1) : across$u;\n"
    "int left$u = (int)across$u, right$u = across$u - (float)left$u > 0 ? left$u + 1 : left$u;\n"
    "warped$u[$i * n + x$u] = from$u[(int)((float)$i * 0.5F) * n + right$u];\n"
    "if (down$u >= 0) warped$u[$i * n + x$u] -= from$u[(int)down$u * n + left$u];\n"
    "}\n"
    "for (int x$u = 0; x$u < n * n; x$u++) $r = ($r * 3 + warped$u[x$u]) % 997;\n",

    "static int cells$u[183 * 190], made$u[182 * 182];\n"
    "int *table$u[182];\n"
    "int **rows$u = table$u;\n"
    "$for table$u[$i] = cells$u + (m % 4 == 0 ? $i ^ ($i < n - 1 && $i < 2) : m % 2 ? $i : n - $i) "
    "* (n + m % 7);\n"
    "$for for (int x$u = 0; x$u < n; x$u++) rows$u[$i][x$u] = $a - x$u;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) made$u[$i * n + x$u] = rows$u[$i > 0 ? $i - 1 : 0][n - "
    "1 - x$u] + 2 * rows$u[$i][x$u];\n"
    "for (int x$u = 0; x$u < n * n; x$u++) $r = ($r * 3 + made$u[x$u]) % 997;\n",

    "static int cells$u[4 * 182 * 182];\n"
    "int *planes$u = cells$u;\n"
    "int count$u = m % 4 + 1, wide$u = n, high$u = n - (m % 5 == 0 && n > 1);\n"
    "for (int x$u = 0; x$u < 4 * n * n; x$u++) cells$u[x$u] = x$u;\n"
    "for (int c$u = 0; c$u < count$u; c$u++) $for for (int x$u = 0; x$u < n; x$u++)\n"
    "planes$u[x$u + $i * wide$u + c$u * wide$u * high$u] += $a + c$u * x$u;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) {\n"
    "planes$u[x$u + $i * wide$u] -= x$u;\n"
    "planes$u[x$u + $i * wide$u + wide$u * high$u] += $i;\n"
    "}\n"
    "for (int x$u = 0; x$u < 4 * n * n; x$u++) $r = ($r * 3 + cells$u[x$u]) % 997;\n",

    "static int first$u[182 * 182], second$u[182 * 182], third$u[182 * 182];\n"
    "int high$u = n - (m % 6 == 0);\n"
    "$for for (int x$u = 0; x$u < n; x$u++) first$u[$i * n + x$u] = $a + x$u, third$u[$i * n + "
    "x$u] = 1;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) second$u[$i * n + x$u] = first$u[$i * n + n - 1 - x$u] "
    "- first$u[x$u];\n"
    "for (int y$u = 0; y$u < high$u; y$u++) for (int x$u = 0; x$u < n; x$u++) if (second$u[y$u * n "
    "+ x$u] > 3) third$u[y$u * n + x$u] = y$u;\n"
    "$for for (int x$u = 0; x$u < n; x$u++) second$u[$i * n + x$u] += third$u[$i * n + x$u] * 5;\n"
    "for (int x$u = 0; x$u < n * n; x$u++) $r = ($r * 3 + second$u[x$u] - third$u[x$u]) % 997;\n",

    "static int cells$u[182 * 182], made$u[182 * 182];\n"
    "$for for (int x$u = 0; x$u < n; x$u++) cells$u[$i * n + x$u] = $a + x$u * x$u;\n"
    "$for {\n"
    "int before$u = cells$u[$i * n], here$u = before$u, after$u = 0;\n"
    "for (int x$u = 0, next$u = n > 1; (next$u < n && (after$u = cells$u[$i * n + next$u], 1)) || "
    "x$u == --next$u; x$u++, next$u++) {\n"
    "made$u[$i * n + x$u] = before$u - 2 * here$u + 3 * after$u;\n"
    "before$u = here$u, here$u = after$u;\n"
    "}\n"
    "}\n"
    "for (int x$u = 0; x$u < n * n; x$u++) $r = ($r * 3 + made$u[x$u]) % 997;\n",
};

/* Each in C, and then in C#. */
static const char *const managed[] = {
    "int own$u[4] = { $a, $b, 3, 4 };\n"
    "for (int k$u = 0; k$u < 4; k$u++) $r += own$u[k$u] * own$u[$b & 3] % 7;\n",
    "int[] own$u = { $a, $b, 3, 4 };\n"
    "foreach (int one$u in own$u) $r += one$u * own$u[$b & 3] % 7;\n",

    "int one$u = $b, two$u = $a;\n"
    "$r = one$u - 2 * two$u;\n",
    "var pair$u = ((int)$a, (int)$b);\n"
    "pair$u = (pair$u.Item2, pair$u.Item1);\n"
    "$r = pair$u.Item1 - 2 * pair$u.Item2;\n",

    "$r = $a > $b ? $a : -7;\n",
    "int? maybe$u = $a > $b ? (int?)$a : null;\n"
    "$r = maybe$u ?? -7;\n",

    "union { double real; long long bits; } pun$u = { $a + 0.5 };\n"
    "$r = (int)(pun$u.bits >> 44) % 997 + (int)rint($b / 2.0);\n",
    "$r = (int)(BitConverter.DoubleToInt64Bits($a + 0.5) >> 44) % 997 + Convert.ToInt32($b / "
    "2.0);\n",

    "if ($a > 5000) abort();\n"
    "$r = $b;\n",
    "if ($a > 5000) throw new InvalidOperationException(\"too large\");\n"
    "$r = $b;\n",
};

const Patterns sequential_patterns = { sequential, G_N_ELEMENTS(sequential) };
const Patterns nest_patterns = { nests, G_N_ELEMENTS(nests) };
const Patterns parallel_patterns = { parallel, G_N_ELEMENTS(parallel) };
const Patterns filter_patterns = { filters, G_N_ELEMENTS(filters) };
const Patterns managed_patterns = { managed, G_N_ELEMENTS(managed) };
