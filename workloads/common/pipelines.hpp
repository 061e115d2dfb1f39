// What our Halide pipelines share. SCHEDULE is `hand`, or the name of an autoscheduler.
#pragma once

#include <Halide.h>

#include <dlfcn.h>
#include <filesystem>
#include <map>

#define TEXT_OF(name) #name
#define EXPANDED_TEXT_OF(name) TEXT_OF(name)

using namespace Halide;

// Extents, from the innermost on.
using Shape = std::vector<int>;

constexpr TailStrategy guarded = TailStrategy::GuardWithIf;

// It knows its sizes and strides, as the code of a just-in-time compiler does.
inline void fix_layout(OutputImageParam buffer, const Shape &shape, int margin)
{
    for (int dim = 0, stride = 1; dim < (int)shape.size(); stride *= shape[dim++]) {
        buffer.dim(dim)
            .set_bounds(margin, shape[dim] - 2 * margin)
            .set_stride(stride)
            .set_estimate(margin, shape[dim] - 2 * margin);
    }
}

inline ImageParam input_of(Type type, const Shape &shape)
{
    ImageParam input(type, (int)shape.size());

    fix_layout(input, shape, 0);
    return input;
}

// Debian keeps the plug-ins in a folder beside the library.
inline void load_autoscheduler(std::string name)
{
    Dl_info library;

    dladdr((void *)&load_plugin, &library);
    name[0] = (char)tolower(name[0]);
    load_plugin(std::filesystem::path(library.dli_fname).parent_path() / "halide14" /
                ("libautoschedule_" + name + ".so"));
}

struct Filter {
    std::vector<ImageParam> inputs;
    Func result;
    std::function<void()> schedule_by_hand;
};

// Sums keep their order, as in the other variants.
inline Target faithful_target()
{
    return get_jit_target_from_environment().with_feature(Target::StrictFloat);
}

inline Pipeline compile(Filter &filter, const Shape &shape, int margin)
{
    const std::string schedule = EXPANDED_TEXT_OF(SCHEDULE);
    Pipeline pipeline(filter.result);
    MachineParams machine = MachineParams::generic();

    fix_layout(filter.result.output_buffer(), shape, margin);
    for (size_t dim = 0; dim < shape.size(); dim++) {
        filter.result.set_estimate(filter.result.args()[dim], margin, shape[dim] - 2 * margin);
    }
    if (schedule == "hand") {
        filter.schedule_by_hand();
    } else {
        machine.parallelism = atoi(getenv("HL_NUM_THREADS"));
        load_autoscheduler(schedule);
        pipeline.auto_schedule(schedule, faithful_target(), machine);
    }
    pipeline.compile_jit(faithful_target());
    return pipeline;
}

// Writes all of `out` but a margin. `define` is called once for each shape and mode.
template <class T, class Define>
void apply(Define define, const Shape &shape, int mode, int margin,
           const std::vector<const T *> &in, T *out)
{
    static std::map<std::pair<Shape, int>, std::pair<Filter, Pipeline>> compiled;
    Buffer<T> result(out, shape);

    if (*std::min_element(shape.begin(), shape.end()) <= 2 * margin) {
        return;
    }
    auto &[filter, pipeline] = compiled[{ shape, mode }];

    if (!pipeline.defined()) {
        filter = define();
        pipeline = compile(filter, shape, margin);
    }
    for (size_t i = 0; i < in.size(); i++) {
        Shape own;

        for (int dim = 0; dim < filter.inputs[i].dimensions(); dim++) {
            own.push_back(
                (int)*Internal::as_const_int(filter.inputs[i].parameter().extent_constraint(dim)));
        }
        filter.inputs[i].set(Buffer<T>(const_cast<T *>(in[i]), own));
    }
    for (int dim = 0; dim < (int)shape.size(); dim++) {
        result.crop(dim, margin, shape[dim] - 2 * margin);
    }
    pipeline.realize(result, faithful_target());
}

// Vectors along `x`, and strips of rows for the threads. Returns the loop over the strips.
inline Var share_rows(Func f, Var x, Var y, int rows)
{
    Var strip;

    f.split(y, strip, y, rows, guarded)
        .parallel(strip)
        .vectorize(x, faithful_target().natural_vector_size(f.output_types()[0]), guarded);
    return strip;
}
