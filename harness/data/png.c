/*
 * PNG images, through libpng. An image is height by width, with its channels in a last dimension or
 * a struct. Real values run from 0 to 1; no gamma is applied.
 */
#include "harness/data/format.h"

#include <math.h>
#include <png.h>
#include <string.h>

/* Deflate cannot shrink data further than this. */
#define MAX_COMPRESSION 1032

typedef struct {
    png_structp png;
    png_infop info;
    unsigned char *row;
    char complaint[200];
} Codec;

static void on_error(png_structp png, const char *message)
{
    Codec *codec = png_get_error_ptr(png);

    g_strlcpy(codec->complaint, message, sizeof codec->complaint);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

/* Runs `work` on a reader or a writer, and turns libpng's long jump into an error. */
static bool with_codec(FILE *stream, bool writes, void (*work)(Codec *codec, void *context),
                       void *context, GError **error)
{
    g_autofree Codec *codec = g_new0(Codec, 1);

    codec->png = (writes ? png_create_write_struct : png_create_read_struct)(
        PNG_LIBPNG_VER_STRING, codec, on_error, on_warning);
    codec->info = png_create_info_struct(codec->png);
    if (setjmp(png_jmpbuf(codec->png)) == 0) {
        png_init_io(codec->png, stream);
        png_set_user_limits(codec->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        work(codec, context);
    }
    if (writes) {
        png_destroy_write_struct(&codec->png, &codec->info);
    } else {
        png_destroy_read_struct(&codec->png, &codec->info, NULL);
    }
    g_free(codec->row);
    return *codec->complaint == '\0' ||
           harness_fail(error, "the image is truncated or damaged (%s); save or copy it again",
                        codec->complaint);
}

/* Returns the channels that the parameter insists on, or 0 if it takes the image's own. */
static size_t wanted_channels(const Param *param)
{
    const Formula *last = param->extents[param->rank - 1];

    if (param->element.n_fields > 1 || param->rank != 3) {
        return (size_t)param->element.n_fields;
    }
    return last->kind == FORMULA_NUMBER ? (size_t)last->number.integer : 0;
}

typedef struct {
    DataFile *file;
    size_t raw_bytes;
} Header;

static void read_header(Codec *codec, void *context)
{
    Header *header = context;

    png_read_info(codec->png, codec->info);
    int colour = png_get_color_type(codec->png, codec->info);
    bool has_alpha =
        (colour & PNG_COLOR_MASK_ALPHA) || png_get_valid(codec->png, codec->info, PNG_INFO_tRNS);
    header->file->shape[0] = png_get_image_height(codec->png, codec->info);
    header->file->shape[1] = png_get_image_width(codec->png, codec->info);
    header->file->shape[2] = (colour & PNG_COLOR_MASK_COLOR ? 3U : 1U) + has_alpha;
    if (__builtin_mul_overflow(header->file->shape[0], png_get_rowbytes(codec->png, codec->info),
                               &header->raw_bytes)) {
        header->raw_bytes = SIZE_MAX;
    }
}

static bool png_open(DataFile *file, FILE *stream, size_t file_bytes, const Param *param,
                     GError **error)
{
    Header header = { file, 0 };
    size_t channels = wanted_channels(param);

    if (!with_codec(stream, false, read_header, &header, error)) {
        return false;
    }
    if (header.raw_bytes / MAX_COMPRESSION > file_bytes) {
        return harness_fail(error,
                            "the file is truncated: its header claims %zu x %zu pixels, which %zu "
                            "bytes cannot hold; save or copy it again",
                            file->shape[0], file->shape[1], file_bytes);
    }
    file->rank = param->rank == 3 || param->element.n_fields > 1 ? 3 : 2;
    file->shape[2] = channels >= 1 && channels <= 4 ? channels : file->shape[2];
    return true;
}

typedef struct {
    const Argument *argument;
    char *memory;
    size_t shape[MAX_RANK + 1];
    size_t channels;
} Image;

static Image image_of(const Argument *argument, const char *memory)
{
    Image image = { .argument = argument, .memory = (char *)memory };

    image.channels = value_shape(argument, image.shape) == 3 ? image.shape[2] : 1;
    return image;
}

/* What stands for full intensity. Wider integers hold the samples of a file with that `depth`. */
static double full_scale(Scalar type, int depth)
{
    switch (type) {
    case SCALAR_F16:
    case SCALAR_F32:
    case SCALAR_F64:
    case SCALAR_BOOL:
        return 1;
    case SCALAR_I8:
    case SCALAR_U8:
        return 255;
    case SCALAR_I16:
    case SCALAR_U16:
        return 65535;
    default:
        return depth == 16 ? 65535 : 255;
    }
}

/* `pixel` is RGBA, 16 bits each, high byte first. Grey is the luma of ITU-R BT.601. */
static void store_pixel(const Image *image, size_t index, const unsigned char *pixel, int depth)
{
    double rgba[4];

    for (size_t c = 0; c < 4; c++) {
        rgba[c] = (pixel[2 * c] << 8 | pixel[2 * c + 1]) / 65535.0;
    }
    if (image->channels < 3) {
        rgba[0] += 0.587 * (rgba[1] - rgba[0]) + 0.114 * (rgba[2] - rgba[0]);
        rgba[1] = rgba[3];
    }
    for (size_t c = 0; c < image->channels; c++) {
        size_t at = index * image->channels + c;
        Scalar type = value_type(image->argument, at);
        double value = rgba[c] * full_scale(type, depth);

        scalar_store(type, image->memory + value_offset(image->argument, at),
                     scalar_is_real(type) ? number_real(value) : number_integer(lround(value)));
    }
}

/* An interlaced image is read as its seven smaller images, so no more than a row is ever held. */
static void read_pass(Codec *codec, const Image *image, int pass, int depth)
{
    size_t height = image->shape[0];
    size_t width = image->shape[1];
    size_t first_x = pass < 0 ? 0 : (size_t)PNG_PASS_START_COL(pass);
    size_t step_x = pass < 0 ? 1 : (size_t)PNG_PASS_COL_OFFSET(pass);
    size_t step_y = pass < 0 ? 1 : (size_t)PNG_PASS_ROW_OFFSET(pass);

    for (size_t y = pass < 0 ? 0 : (size_t)PNG_PASS_START_ROW(pass); y < height && first_x < width;
         y += step_y) {
        const unsigned char *pixel = codec->row;

        png_read_row(codec->png, codec->row, NULL);
        for (size_t x = first_x; x < width && image->memory != NULL; x += step_x, pixel += 8) {
            store_pixel(image, y * width + x, pixel, depth);
        }
    }
}

static void read_pixels(Codec *codec, void *context)
{
    const Image *image = context;

    png_read_info(codec->png, codec->info);
    int depth = png_get_bit_depth(codec->png, codec->info);
    bool is_interlaced = png_get_interlace_type(codec->png, codec->info) != PNG_INTERLACE_NONE;
    if (png_get_image_width(codec->png, codec->info) != image->shape[1]) {
        png_error(codec->png, "it has changed since it was opened");
    }
    png_set_expand_16(codec->png);
    png_set_gray_to_rgb(codec->png);
    png_set_add_alpha(codec->png, 0xffff, PNG_FILLER_AFTER);
    png_read_update_info(codec->png, codec->info);
    codec->row = g_malloc(png_get_rowbytes(codec->png, codec->info));
    for (int pass = 0; pass < (is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        read_pass(codec, image, is_interlaced ? pass : -1, depth);
    }
    png_read_end(codec->png, NULL);
}

static bool png_read(const DataFile *file G_GNUC_UNUSED, FILE *stream, const Argument *argument,
                     char *memory, GError **error)
{
    Image image = image_of(argument, memory);

    return with_codec(stream, false, read_pixels, &image, error);
}

/* Returns the value as a fraction of full intensity. Signed 8 and 16 bits are read as unsigned. */
static double load_fraction(const Image *image, size_t index, int depth)
{
    Scalar type = value_type(image->argument, index);
    Scalar as = type == SCALAR_I8 ? SCALAR_U8 : type == SCALAR_I16 ? SCALAR_U16 : type;

    return number_as_real(scalar_load(as, image->memory + value_offset(image->argument, index))) /
           full_scale(type, depth);
}

/* Eight bits, unless that would lose something. */
static int choose_depth(const Image *image)
{
    for (size_t i = 0; i < value_count(image->argument); i++) {
        double sample = 255 * load_fraction(image, i, 8);
        bool is_whole = !scalar_is_real(value_type(image->argument, i));

        if (sample > 0 &&
            (sample < 255 ? fabs(sample - round(sample)) > 1e-3 : is_whole && sample > 255)) {
            return 16;
        }
    }
    return 8;
}

static void write_pixels(Codec *codec, void *context)
{
    static const int colours[] = { PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                   PNG_COLOR_TYPE_RGBA };
    const Image *image = context;
    size_t row_values = image->shape[1] * image->channels;
    int depth = choose_depth(image);

    png_set_IHDR(codec->png, codec->info, (png_uint_32)image->shape[1],
                 (png_uint_32)image->shape[0], depth, colours[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec->png, codec->info);
    codec->row = g_malloc_n(row_values, 2);
    for (size_t y = 0; y < image->shape[0]; y++) {
        unsigned char *next = codec->row;

        for (size_t i = 0; i < row_values; i++) {
            long sample = lround(fmin(fmax(load_fraction(image, y * row_values + i, depth), 0), 1) *
                                 ((1 << depth) - 1));

            if (depth == 16) {
                *next++ = (unsigned char)(sample >> 8);
            }
            *next++ = (unsigned char)sample;
        }
        png_write_row(codec->png, codec->row);
    }
    png_write_end(codec->png, NULL);
}

static bool png_write(FILE *stream, const char *path G_GNUC_UNUSED, const Argument *argument,
                      const char *memory, GError **error)
{
    Image image = image_of(argument, memory);
    int rank = value_shape(argument, image.shape);
    g_autofree char *shape = shape_to_text(rank, image.shape);

    if (rank < 2 || rank > 3 || image.channels > 4 || argument->count == 0 ||
        MAX(image.shape[0], image.shape[1]) > PNG_UINT_31_MAX) {
        return harness_fail(error,
                            "it is %s, but an image is height x width, with up to 4 channels; "
                            "save it as .npy",
                            shape);
    }
    return stream == NULL || with_codec(stream, true, write_pixels, &image, error);
}

const DataFormat format_png = { "\x89PNG", (const char *const[]){ ".png", NULL }, png_open,
                                png_read, png_write };
