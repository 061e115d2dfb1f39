/* Arrays in files: .npy, PNG and text, read and written. */
#include "harness/data/format.h"
#include "harness/data/inputs.h"
#include "tests/support.h"

#include <png.h>
#include <string.h>
#include <unistd.h>

/* Reads the file as the array `a` of `params`. Returns its shape and values, or the error's
 * message. */
static char *load(const char *params, const char *path)
{
    g_autofree char *source =
        g_strdup_printf("struct P { float x; short y; };\nint k(%s) { return 0; }", params);
    g_autoptr(Signature) signature =
        signature_read(scratch_write("k.c", source), &(SignatureOptions){ 0 }, NULL);
    g_autofree char *flag = g_strconcat("a=", path, NULL);
    g_autoptr(GArray) named = named_files_parse("--input", (char *[]){ flag, NULL }, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = inputs_open(signature, named, &error);
    SizeChoice choice = { .preset = "medium" };

    if (inputs != NULL) {
        inputs_choose(inputs, signature, &choice);
    }
    g_autofree Size *size = inputs != NULL ? size_resolve(signature, &choice, &error) : NULL;
    if (size == NULL || !inputs_apply(inputs, size, &error)) {
        return g_strdup(error->message);
    }
    const Argument *array = &size->arguments[size_find_argument(size, "a")];
    g_autofree char *memory = g_malloc0(array->size_bytes + 1);
    if (!datafile_read(inputs->pdata[0], array, memory, &error)) {
        return g_strdup(error->message);
    }
    g_autofree char *values = size_to_text(size);
    GString *out = g_string_new(values);
    for (size_t i = 0; i < value_count(array); i++) {
        g_string_append_printf(
            out, " %.4g",
            number_as_real(scalar_load(value_type(array, i), memory + value_offset(array, i))));
    }
    return g_string_free(out, FALSE);
}

static bool loads_as(const char *params, const char *path, const char *wanted)
{
    g_autofree char *got = load(params, path);

    return text_matches(
        got, wanted, !g_str_has_prefix(got, "cannot read 'a'") && !g_str_has_prefix(got, "'a' is"));
}

/* Writes `header` in a .npy file of version 1, then 16-bit values 1, 2, ... in the given order. */
static const char *write_npy(const char *header, int count, bool is_big_endian)
{
    g_autoptr(GString) file = g_string_new("\x93NUMPY\1");

    g_string_append_len(file, ((char[]){ 0, (char)strlen(header), 0 }), 3);
    g_string_append(file, header);
    for (int value = 1; value <= count; value++) {
        g_string_append_c(file, (char)(is_big_endian ? 0 : value));
        g_string_append_c(file, (char)(is_big_endian ? value : 0));
    }
    CU_ASSERT(g_file_set_contents(scratch_path("a.npy"), file->str, (gssize)file->len, NULL));
    return scratch_path("a.npy");
}

#define HEADER(type, fortran, shape)                                                               \
    "{'descr': '" type "', 'fortran_order': " fortran ", 'shape': (" shape "), }\n"
#define GRID "int n, int m, const short a[n][m]"

static void test_npy_in_either_byte_order_and_layout(void)
{
    CU_ASSERT(
        loads_as(GRID, write_npy(HEADER("<i2", "False", "2, 3"), 6, false), "n=2,m=3 1 2 3 4 5 6"));
    CU_ASSERT(
        loads_as(GRID, write_npy(HEADER(">i2", "True", "2, 3"), 6, true), "n=2,m=3 1 3 5 2 4 6"));
    CU_ASSERT(loads_as("int n, const short a[2][n + 1][2]",
                       write_npy(HEADER("<i2", "True", "2,3,2"), 12, false),
                       "n=2 1 7 3 9 5 11 2 8 4 10 6 12"));
    CU_ASSERT(loads_as("int k, const short a[k * k]",
                       write_npy(HEADER("<i2", "False", "4L,"), 4, false), "k=2 1 2 3 4"));
}

static void test_bad_npy_names_the_parameter_and_the_fix(void)
{
    CU_ASSERT(loads_as(GRID, write_npy(HEADER("<i2", "False", "2, 3"), 5, false),
                       "the file is truncated"));
    CU_ASSERT(loads_as(GRID, write_npy(HEADER("<i2", "False", "4294967296, 4294967296"), 6, false),
                       "its header claims"));
    CU_ASSERT(
        loads_as(GRID, write_npy(HEADER("<f8", "False", "1, 1"), 4, false),
                 "holds float64, but the parameter is 'short'; save it with .astype('int16')"));
    CU_ASSERT(loads_as(GRID, write_npy(HEADER("<i2", "False", "6,"), 6, false),
                       "the file is 6, but the parameter takes 2 dimensions"));
    CU_ASSERT(loads_as(GRID, write_npy("{}", 6, false), "its header is damaged"));
    CU_ASSERT(loads_as("int n, const short a[n][n]",
                       write_npy(HEADER("<i2", "False", "2, 3"), 6, false),
                       "but the signature makes it 2 x 2"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.npy", "\x93NUMPY\1"), "truncated in its header"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.npy", "1 2\n"), "it is no .npy file"));
    CU_ASSERT(loads_as(GRID, scratch_path("absent.npy"), "there is no such file"));
}

/* `pixels` holds the rows as PNG packs them. The palette is red, then a blue that is transparent.
 */
static const char *write_png(int colour, int depth, int interlace, unsigned width, unsigned height,
                             const char *pixels)
{
    FILE *stream = fopen(scratch_path("a.png"), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);

    g_assert(stream != NULL);
    png_init_io(png, stream);
    png_set_IHDR(png, info, width, height, depth, colour, interlace, 0, 0);
    if (colour == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_color[]){ { 255, 0, 0 }, { 0, 0, 255 } }, 2);
        png_set_tRNS(png, info, (png_byte[]){ 255, 0 }, 2, NULL);
    }
    png_write_info(png, info);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
        for (size_t y = 0; y < height; y++) {
            png_write_row(png, (png_const_bytep)pixels + y * png_get_rowbytes(png, info));
        }
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
    return scratch_path("a.png");
}

#define BYTES "int h, int w, const unsigned char a[h][w]"

static void test_png_of_every_kind(void)
{
    const char *path =
        write_png(PNG_COLOR_TYPE_GRAY, 8, 1, 5, 3, "\1\2\3\4\5\6\7\10\11\12\13\14\15\16\377");

    CU_ASSERT(loads_as(BYTES, path, "h=3,w=5 1 2 3 4 5 6 7 8 9 10 11 12 13 14 255"));
    CU_ASSERT(loads_as(BYTES, write_png(PNG_COLOR_TYPE_GRAY, 2, 0, 4, 1, "\x1b"),
                       "h=1,w=4 0 85 170 255"));
    path = write_png(PNG_COLOR_TYPE_GRAY, 16, 0, 2, 1, "\x03\xe8\xff\xff");
    CU_ASSERT(loads_as("int h, int w, const int a[h][w]", path, "h=1,w=2 1000 6.554e+04"));
    CU_ASSERT(loads_as("int h, int w, const float a[h][w][4]", path,
                       "h=1,w=2 0.01526 0.01526 0.01526 1 1 1 1 1"));
    path = write_png(PNG_COLOR_TYPE_PALETTE, 1, 0, 2, 1, "\x40");
    CU_ASSERT(loads_as("int h, int w, int c, const unsigned char a[h][w][c]", path,
                       "h=1,w=2,c=4 255 0 0 255 0 0 255 0"));
    CU_ASSERT(loads_as("int h, int w, const double a[h][w]", path, "h=1,w=2 0.299 0.114"));
    CU_ASSERT(loads_as(BYTES "[3]", write_png(PNG_COLOR_TYPE_RGBA, 8, 0, 1, 1, "\1\2\3\4"),
                       "h=1,w=1 1 2 3"));
    CU_ASSERT(loads_as(BYTES "[4]", write_png(PNG_COLOR_TYPE_RGB, 8, 1, 1, 2, "\1\2\3\4\5\6"),
                       "h=2,w=1 1 2 3 255 4 5 6 255"));
}

static void test_bad_png_is_refused(void)
{
    g_autofree char *black = g_malloc0((size_t)4000 * 4000 / 8);
    const char *path = write_png(PNG_COLOR_TYPE_GRAY, 1, 0, 4000, 4000, black);

    CU_ASSERT(truncate(path, 1990) == 0 &&
              loads_as(BYTES, path, "the image is truncated or damaged"));
    CU_ASSERT(truncate(path, 100) == 0 &&
              loads_as(BYTES, path, "its header claims 4000 x 4000 pixels"));
}

static void test_text_as_people_write_it(void)
{
    static const char *const puzzles[] = {
        "1 0 3 4\n0 4 0 2\n2 1 0 3\n4 3 2 0\n",
        "1.34\n.4.2\n21.3\n432.",
        "\xef\xbb\xbf# mine\r\n1,.,3,4\r\n\r\n . , 4,0,2\r\n\"2\",1,.,3\r\n4,3,2,. #\r\n,,,\r\n",
        "1;;3;4\n;4;;2\n2;1;;3\n4;3;2;\n",
        "1\t\t3\t4\n\t4\t\t2\n2\t1\t\t3\n4\t3\t2\t\n",
        "1,0,3,4,\n0,4,0,2,\n2,1,0,3,\n4,3,2,0,\n",
        "1 . | 3 4\n. 4 | . 2\n----+----\n2 1 | . 3\n4 3 | 2 _\n",
        "1. 34\n.4 .2\n\n21 .3\n43 2.\n",
        "1.34.4.221.3432.",
        "1.0 0.0 3.0 4.0\n0 4e0 0 2\n2 1 0 +3\n4 3 2 0\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(puzzles); i++) {
        CU_ASSERT(loads_as("int n, const int a[n][n]", scratch_write("a.txt", puzzles[i]),
                           "n=4 1 0 3 4 0 4 0 2 2 1 0 3 4 3 2 0"));
    }
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "10 20\n30 40\n50 60\n70 80\n"),
                       "n=4,m=2 10 20 30 40 50 60 70 80"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "\t1\t\t2\n\t300\t4\n"), "n=2,m=2 1 2 300 4"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "10 -20\n30 40\n"), "n=2,m=2 10 -20 30 40"));
    CU_ASSERT(loads_as("int n, const double a[n]", scratch_write("a.csv", "1,5;-2e3\nnan\n"),
                       "n=3 1.5 -2000 nan"));
    CU_ASSERT(loads_as("int n, const struct P a[n]", scratch_write("a.csv", "0.5,1\n1.5,2\n"),
                       "n=2 0.5 1 1.5 2"));
}

static void test_numbers_as_spreadsheets_save_them(void)
{
    static const char *const grids[] = {
        "\"1,234.0\",2\r\n-0.25,\"3,000\"\r\n",
        "\"1234,0\",2\r\n\"-0,25\",3000\r\n",
        "\xef\xbb\xbf"
        "1.234,0;2\r\n-0,25;3.000\r\n",
        "sep=;\r\n\"1234,0\";\"2\";\r\n\"-0,25\";\"3000\";\r\n;;\r\n",
        "1\xc2\xa0"
        "234,0;2\n-0,25;3\xe2\x80\xaf"
        "000\n",
        "\"1,234.0\"\t2\r-0.25\t\"3,000\"\r",
        "\"1,234.0\" 2\n-0.25 \"3,000\"\n",
        "\"1234.0,2\"\n\"-0.25,3000\"\n",
        "1,2340E+03;2\n-2,5E-01;3000\n",
    };
    static const char *const lists[][2] = {
        { "\"1,5\"\n\"2,25\"\n3\n", "n=3 1.5 2.25 3" },
        { "\"1,234,567\",\"1,234\"", "n=2 1.235e+06 1234" },
        { "1.234,2.5\n3.125,4\n", "n=4 1.234 2.5 3.125 4" },
        { "\"1,234\",5\n", "1,234 may have a decimal comma or mark thousands" },
        { "1,5;1.234\n", "1.234 may have a decimal point or mark thousands" },
        { "1,5\n2,25\n3\n", "may hold two numbers, or one with a decimal comma" },
        { "1\xc2\xa0"
          "234\n",
          "may part two cells or mark thousands" },
        { "1.5\n\"\"\n2.5\n", "line 2: '' is no value" },
        { "1,2\n\"3,4\n", "line 2: a quote is not closed" },
        { "\"1,2,3\",4\n", "line 1: '1,2,3' is no value" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
        CU_ASSERT(loads_as("int n, int m, const double a[n][m]", scratch_write("a.csv", grids[i]),
                           "n=2,m=2 1234 2 -0.25 3000"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        CU_ASSERT(
            loads_as("int n, const double a[n]", scratch_write("a.csv", lists[i][0]), lists[i][1]));
    }
    CU_ASSERT(loads_as(GRID, scratch_write("a.csv", "\"1,234\",\"2,000\"\n"), "n=1,m=2 1234 2000"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.csv", "1.000;5\n"), "or mark thousands"));
}

static void test_bad_text_names_the_line(void)
{
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "x,y\n1,2\n"),
                       "line 1: 'x' is no value of type 'short'"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "1 2\n\n3 4 5\n"),
                       "line 3 has 3 cells, but line 1 has 2"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "1 2\n3 70000\n"), "line 2: '70000'"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "1 2.5\n"), "line 1: '2.5'"));
    CU_ASSERT(loads_as("int n, const float a[n]", scratch_write("a.txt", "1,,2\n"),
                       "line 1: '' is no value"));
    CU_ASSERT(loads_as("int n, const float a[n]", scratch_write("a.txt", "1,234;12\n"),
                       "or mark thousands"));
    CU_ASSERT(
        loads_as(GRID, scratch_write("a.csv", "sep=,\n#DIV/0!,2\n3,4\n"), "line 2: '#DIV/0!'"));
    CU_ASSERT(loads_as(GRID, scratch_write("a.txt", "# nothing\n"), "holds no numbers"));
}

static void test_a_sudoku_goes_in_and_its_violations_come_out(void)
{
    scratch_write("puzzle.txt", "1234\n3312\n2.93\n1.21\n");
    g_autoptr(Run) run = breakeven("check sudoku --variant serial,opencl --input grid=@puzzle.txt "
                                   "--save rows=@rows.csv --save boxes=@boxes.npy");
    g_autofree char *rows = read_text(scratch_path("rows.csv"));

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    ASSERT_TEXT(rows, "0\n1\n1\n1\n");
    CU_ASSERT(loads_as("int n, const int a[n]", scratch_path("boxes.npy"), "n=4 1 0 0 1"));
}

static void test_an_image_is_eroded_and_saved(void)
{
    write_png(PNG_COLOR_TYPE_GRAY, 8, 0, 11, 1, "\1\11\11\11\11\11\11\11\11\11\3");
    g_autoptr(Run) run =
        breakeven("run erosion --variant serial --processes 1 --input in=@a.png --save out=@b.png");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT(loads_as(BYTES, scratch_path("b.png"), "h=1,w=11 1 1 1 1 9 9 3 3 3 3 3"));
}

static void test_files_are_checked_before_anything_is_measured(void)
{
    static const char *const cases[][2] = {
        { "check sudoku --input gird=@five.txt", "did you mean 'grid'?" },
        { "check sudoku --input grid", "--input takes NAME=FILE" },
        { "check sudoku --input grid=@five.txt", "five.txt': n=5,k=2 does not satisfy" },
        { "check lu-kij --input a=@five.txt --set n=4", "'a' is 5 x 5 in " },
        { "check lu-kij --input a=@five.txt --save a=@five.txt", "would replace the input" },
        { "check average --save out=@x.npy", "would be written more than once" },
        { "run average --save out=@x.png", "an image is height x width" },
        { "run average --save out=@x.jpg", "must end in .npy, .png, .txt or .csv" },
        { "run average --save out=@absent/x.npy", "No such file" },
        { "run heat --save next=@x.npy", "'next' is scratch" },
        { "check @huge.c --input a=@a.npy", "of memory" },
    };

    scratch_write("five.txt", "1 2 3 4 5\n1 2 3 4 5\n1 2 3 4 5\n1 2 3 4 5\n1 2 3 4 5\n");
    /* A sparse file: it really holds what it claims, which is more than memory. */
    scratch_write("huge.c", "long huge(long n, const short a[n]) { return a[0]; }");
    CU_ASSERT(truncate(write_npy(HEADER("<i2", "False", "400000000000,"), 0, false),
                       (off_t)900 * 1000 * 1000 * 1000) == 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("%s", cases[i][0]);

        CU_ASSERT(run->status == 2 && run->results->cells->len == 0);
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
}

SUITE(data, TEST(test_npy_in_either_byte_order_and_layout),
      TEST(test_bad_npy_names_the_parameter_and_the_fix), TEST(test_png_of_every_kind),
      TEST(test_bad_png_is_refused), TEST(test_text_as_people_write_it),
      TEST(test_numbers_as_spreadsheets_save_them), TEST(test_bad_text_names_the_line),
      TEST(test_a_sudoku_goes_in_and_its_violations_come_out),
      TEST(test_an_image_is_eroded_and_saved),
      TEST(test_files_are_checked_before_anything_is_measured));
