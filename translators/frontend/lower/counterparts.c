/*
 * Puts code of our own in the place of a few functions of OpenCV, Boost.GIL and the standard
 * library: those that are recursive or compiled into a library, and iterators whose steps hide that
 * they are equal. Each covers the usual case, and leaves the others to the host. A probe compiles
 * it against the user's headers, and if it does not fit those, the function is taken as it is.
 */
#include "translators/frontend/lower/lower.h"

#include "translators/clang/usage.h"

#define MAX_SEARCH_DEPTH 4

/*
 * The body sees `self`, the parameters `first` and `second`, and the types `Self` and `Result`. If
 * a functor follows the parameters, be_apply() calls it, and `Item` is the type that it is given.
 */
typedef struct {
    const char *name;
    int n_parameters;
    bool has_functor;
    const char *body;
} Counterpart;

#define PLANE "if (self.dims > 2) be_unsupported(\"a matrix has more than two dimensions\");"
#define PIXELS PLANE "if (self.dims < 2 || !self.data) be_unsupported(\"a matrix is empty\");"
#define GAPS "be_unsupported(\"an iterator goes through rows with gaps between them\");"
#define MAT_BEGIN                                                                                  \
    PIXELS "Result it; if (!self.isContinuous() || self.step.p[1] != sizeof *it) " GAPS            \
           "it.m = &self; it.elemSize = sizeof *it; it.ptr = it.sliceStart = self.data;"           \
           "it.sliceEnd = self.data + (long)self.rows * self.cols * (long)sizeof *it;"
#define MAT_STEP                                                                                   \
    "if (!self.m->isContinuous() || self.elemSize != sizeof *self) " GAPS                          \
    "self.ptr += sizeof *self;"
#define GIL_DENSE "if (!self.is_1d_traversable() || self._width < 1) " GAPS

static const Counterpart counterparts[] = {
    { "cv::Mat::empty", 0, false,
      PLANE "return !self.data || self.dims == 0 || self.rows == 0 || self.cols == 0;" },
    { "cv::Mat::total", 0, false, PLANE "return (Result)self.rows * self.cols;" },
    { "cv::Mat::elemSize", 0, false, PIXELS "return self.step.p[1];" },
    { "cv::Mat::step1", 1, false, "return self.step.p[first] / self.elemSize1();" },
    { "cv::Mat::begin", 0, false, MAT_BEGIN "return it;" },
    { "cv::Mat::end", 0, false, MAT_BEGIN "it.ptr = it.sliceEnd; return it;" },
    { "cv::MatIterator_::operator++", 0, false, MAT_STEP "return self;" },
    { "cv::MatIterator_::operator++", 1, false, "Result old = self;" MAT_STEP "return old;" },
    { "cv::MatConstIterator_::operator++", 0, false, MAT_STEP "return self;" },
    { "cv::MatConstIterator_::operator++", 1, false, "Result old = self;" MAT_STEP "return old;" },
    { "cv::Mat::forEach", 0, true,
      PIXELS "if (self.rows < 1 || self.cols < 1) be_unsupported(\"a matrix is empty\");"
             "for (int y = 0; y < self.rows; y++) for (int x = 0; x < self.cols; x++) {"
             "const int position[] = { y, x };"
             "be_apply(((Item *)(self.data + y * self.step.p[0]))[x], position + 0); }" },
    { "cv::parallel_for_", 1, true, "if (first.start != first.end) be_apply(first);" },
    /* Equal integers cannot be told apart, so any way of sorting them gives the same. */
    { "std::sort", 2, false,
      "static_assert(std::is_pointer<First>::value &&"
      "std::is_integral<std::remove_pointer<First>::type>::value, \"\");"
      "const int count = (int)(second - first);"
      "if (second - first > 256) be_unsupported(\"it sorts more than 256 numbers\");"
      "for (int i = 1; i < count; i++) for (int k = 0; k < i; k++) {"
      "const auto low = first[k], high = first[i];"
      "first[k] = high < low ? high : low; first[i] = high < low ? low : high; }" },
    { "boost::gil::iterator_from_2d::increment", 0, false,
      GIL_DENSE "++self._p.x(); if (++self._coords.x >= self._width) {"
                "self._coords.x = 0; ++self._coords.y; }" },
    { "boost::gil::iterator_from_2d::equal", 1, false,
      GIL_DENSE "return self._p.x() == first._p.x();" },
};

static char *qualified_name(CXCursor declaration)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    g_autofree char *own = cursor_name(declaration);
    g_autofree char *outer = clang_isDeclaration(parent.kind) ? qualified_name(parent) : NULL;

    return outer != NULL ? g_strconcat(outer, "::", own, NULL) : g_steal_pointer(&own);
}

static const Counterpart *counterpart_of(CXCursor callee)
{
    g_autofree char *name = qualified_name(callee);

    for (size_t i = 0; i < G_N_ELEMENTS(counterparts); i++) {
        if (g_str_equal(name, counterparts[i].name) &&
            (counterparts[i].has_functor ||
             counterparts[i].n_parameters == clang_Cursor_getNumArguments(callee))) {
            return &counterparts[i];
        }
    }
    return NULL;
}

bool function_has_counterpart(CXCursor function)
{
    return counterpart_of(function) != NULL;
}

bool counterpart_calls_functor(CXCursor function)
{
    return function_has_counterpart(function) && counterpart_of(function)->has_functor;
}

/* Looks through conversions, as to a base or a std::function, for an object whose class is sure. */
static CXCursor functor_in(CXCursor argument)
{
    CXCursor bare = cursor_strip(argument);

    if (bare.kind == CXCursor_CallExpr && !clang_Cursor_isNull(cursor_last_operand(bare)) &&
        is_standard(clang_getTypeDeclaration(type_of(bare)), "function")) {
        return functor_in(cursor_last_operand(bare));
    }
    return bare.kind == CXCursor_LambdaExpr || bare.kind == CXCursor_CXXFunctionalCastExpr ||
                   clang_getCursorReferenced(bare).kind == CXCursor_Constructor ||
                   type_of(usage_variable(bare)).kind == CXType_Record
               ? bare
               : clang_getNullCursor();
}

typedef struct {
    CXType functor;
    int depth;
    CXCursor call;
} Search;

static bool is_call_operator(CXCursor method)
{
    g_autofree char *name = cursor_name(method);

    return method.kind == CXCursor_CXXMethod && g_str_equal(name, "operator()");
}

static enum CXChildVisitResult find_use(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                        CXClientData data)
{
    Search *search = data;
    CXCursor callee = clang_getCursorReferenced(cursor);

    if (cursor.kind != CXCursor_CallExpr) {
        return CXChildVisit_Recurse;
    }
    if (is_call_operator(callee) &&
        is_same_type(type_of(clang_getCursorSemanticParent(callee)), search->functor)) {
        search->call = cursor;
    } else if (search->depth < MAX_SEARCH_DEPTH) {
        search->depth++;
        clang_visitChildren(clang_getCursorDefinition(callee), find_use, search);
        search->depth--;
    }
    return clang_Cursor_isNull(search->call) ? CXChildVisit_Recurse : CXChildVisit_Break;
}

/* The operator of a lambda is no cursor's child, but it is the parent of the lambda's parameters.
 */
static CXCursor call_operator_of(CXCursor functor)
{
    CXCursor lambda =
        functor.kind == CXCursor_DeclRefExpr
            ? cursor_strip(clang_Cursor_getVarDeclInitializer(usage_variable(functor)))
            : functor;
    g_autoptr(GArray) children = cursor_children(
        lambda.kind == CXCursor_LambdaExpr ? lambda : clang_getTypeDeclaration(type_of(functor)));
    CXCursor found = clang_getNullCursor();

    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (child.kind == CXCursor_ParmDecl &&
            is_call_operator(clang_getCursorSemanticParent(child))) {
            return clang_getCursorSemanticParent(child);
        }
        found = is_call_operator(child) && clang_CXXMethod_isVirtual(child) ? child : found;
    }
    return found;
}

static bool add_alias(GString *text, const char *alias, CXType type)
{
    g_autofree char *name = type_spelled(clang_getCanonicalType(type), false);

    g_string_append_printf(text, "using %s = %s;\n", alias, name != NULL ? name : "void");
    return name != NULL;
}

/* The line marker makes it a system header, so that messages name the user's line. */
static CXCursor compile(Lowerer *lowerer, const Counterpart *counterpart, CXCursor callee,
                        CXType item)
{
    g_autoptr(GString) text =
        g_string_new("\n# 1 \"counterpart\" 3\nnamespace breakeven_probe {\n");
    bool is_method = callee.kind == CXCursor_CXXMethod;
    bool ok =
        add_alias(text, "Result", clang_getCursorResultType(callee)) &&
        (!is_method || add_alias(text, "Self", type_of(clang_getCursorSemanticParent(callee)))) &&
        (counterpart->n_parameters == 0 ||
         add_alias(text, "First", type_of(clang_Cursor_getArgument(callee, 0)))) &&
        (item.kind == CXType_Invalid || add_alias(text, "Item", item));

    g_string_append_printf(
        text,
        "void be_unsupported(const char *);\n"
        "template <class... All> void be_apply(All &&...);\n"
        "Result counterpart(%s%s%s) { %s }\n}\n",
        (const char *[]){ "", "First first",
                          "First first, First second" }[counterpart->n_parameters],
        counterpart->n_parameters > 0 && is_method ? ", " : "", is_method ? "Self &self" : "",
        counterpart->body);
    return ok ? cursor_last_child(
                    cursor_last_child(classes_probe_file(lowerer->source->classes, text->str)))
              : clang_getNullCursor();
}

static bool lower_marker(Lowerer *lowerer, CXCursor call, CXCursor callee)
{
    g_autofree char *name = qualified_name(callee);
    const Activation *activation = lowerer->activation;

    if (g_str_equal(name, "breakeven_probe::be_apply")) {
        inline_call(lowerer, call, activation->functor_operator, &activation->functor, NULL);
        return true;
    }
    if (g_str_equal(name, "breakeven_probe::be_unsupported")) {
        g_autofree char *literal = cursor_name(cursor_strip(clang_Cursor_getArgument(call, 0)));

        unsupported(lowerer, "%s", g_strstrip(g_strdelimit(literal, "\"", ' ')));
        return true;
    }
    return false;
}

bool lower_counterpart(Lowerer *lowerer, CXCursor call, CXCursor callee, const Value *object,
                       const Value *into, Value *result)
{
    const Counterpart *counterpart = counterpart_of(callee);

    if (counterpart == NULL) {
        *result = (Value){ .type = type_of(call) };
        return lower_marker(lowerer, call, callee);
    }
    CXCursor functor =
        counterpart->has_functor
            ? functor_in(clang_Cursor_getArgument(call, (unsigned)counterpart->n_parameters))
            : clang_getNullCursor();
    Search use = { type_of(functor), 0, clang_getNullCursor() };

    if (counterpart->has_functor && object != NULL) {
        clang_visitChildren(clang_getCursorDefinition(callee), find_use, &use);
    }
    CXCursor method =
        object != NULL ? clang_getCursorReferenced(use.call) : call_operator_of(functor);
    CXCursor definition =
        counterpart->has_functor && clang_Cursor_isNull(method)
            ? method
            : compile(lowerer, counterpart, callee, type_of(clang_Cursor_getArgument(use.call, 1)));

    if (clang_Cursor_isNull(definition)) {
        return false;
    }
    g_autoptr(GHashTable) bindings = cursor_table_new(NULL);
    Activation activation = activation_new(lowerer, definition, bindings, type_of(call));

    for (int i = 0; i < counterpart->n_parameters; i++) {
        bind_variable(lowerer, &activation, clang_Cursor_getArgument(definition, (unsigned)i),
                      argument_for(call, callee, i));
    }
    if (object != NULL) {
        cursor_table_insert(
            bindings, clang_Cursor_getArgument(definition, (unsigned)counterpart->n_parameters),
            (Pointer *)pointer_held(lowerer, object->pointer));
    }
    if (counterpart->has_functor) {
        activation.functor = value_in_memory(lowerer, lower_expr(lowerer, functor));
        activation.functor_operator = method;
    }
    *result = activation_run(lowerer, &activation, into);
    return true;
}
