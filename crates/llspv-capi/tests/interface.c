/* Calls every function of the library, rightly and wrongly. It is both C and C++. */
#include <assert.h>
#include <llspv.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char KERNEL[] = "declare i32 @answer()\n"
                             "define spir_kernel void @ask(ptr addrspace(1) %out) {\n"
                             "  %answer = call i32 @answer()\n"
                             "  store i32 %answer, ptr addrspace(1) %out\n"
                             "  ret void\n"
                             "}\n";
static const char LIBRARY[] = "define i32 @answer() { ret i32 424242 }";
static const char BROKEN[] = "define i32 @answer() {\n  ret i64 1\n}";

static llspv_result *compile(const char *text, const char *option) {
    return llspv_compile(text, strlen(text), &option, option != NULL);
}

static llspv_result *link_with(const char *name, const char *text, const char *option) {
    llspv_input inputs[] = {{NULL, KERNEL, strlen(KERNEL)}, {name, text, strlen(text)}};
    return llspv_link(inputs, 2, &option, option != NULL);
}

static void expect_failure(llspv_result *result, llspv_status status, const char *message) {
    printf("%d %s\n", (int)llspv_result_status(result), llspv_result_message(result));
    fflush(stdout);
    assert(llspv_result_status(result) == status);
    assert(strstr(llspv_result_message(result), message));
    assert(!llspv_result_words(result) && llspv_result_word_count(result) == 0 && !llspv_result_reflection(result));
    llspv_result_free(result);
}

static int has_word(const llspv_result *result, uint32_t word) {
    for (size_t at = 0; at < llspv_result_word_count(result); at++) {
        if (llspv_result_words(result)[at] == word) return 1;
    }
    return 0;
}

static void failures(void) {
    const char *missing = NULL;
    expect_failure(compile(BROKEN, NULL), LLSPV_STATUS_INVALID, "<input>:2:");
    expect_failure(compile("BC\xC0\xDE\x01", NULL), LLSPV_STATUS_INVALID, "error: ");
    expect_failure(compile("@\"a\\00b\" = addrspace(77) global i8 0", NULL), LLSPV_STATUS_UNSUPPORTED, "77");
    expect_failure(compile("define void @f(ptr %g) { call void %g() ret void }", "--spirv-ext=-all"),
                   LLSPV_STATUS_FORBIDDEN, "SPV_INTEL_function_pointers");
    expect_failure(compile("@wide = global i100000 0", NULL), LLSPV_STATUS_LIMIT, "4096");
    expect_failure(link_with("broken.ll", BROKEN, NULL), LLSPV_STATUS_INVALID, "broken.ll:2:");

    expect_failure(compile(KERNEL, "--no-such-option"), LLSPV_STATUS_WRONG_CALL, "--no-such-option");
    expect_failure(compile(KERNEL, "--output=out.spv"), LLSPV_STATUS_WRONG_CALL, "for the command alone");
    expect_failure(compile(KERNEL, "\xFF"), LLSPV_STATUS_WRONG_CALL, "UTF-8");
    expect_failure(llspv_compile(NULL, 1, NULL, 0), LLSPV_STATUS_WRONG_CALL, "`bytes` is null");
    expect_failure(llspv_compile(KERNEL, (size_t)-1, NULL, 0), LLSPV_STATUS_WRONG_CALL, "larger than any object");
    expect_failure(llspv_compile(KERNEL, 1, NULL, 1), LLSPV_STATUS_WRONG_CALL, "`options` is null");
    expect_failure(llspv_compile(KERNEL, 1, &missing, 1), LLSPV_STATUS_WRONG_CALL, "an option is null");
    expect_failure(llspv_link(NULL, 0, NULL, 0), LLSPV_STATUS_WRONG_CALL, "no input");
    expect_failure(NULL, LLSPV_STATUS_WRONG_CALL, "");
}

static void reports_of_failures(void) {
    const char *trap = "declare void @llvm.trap() define spir_kernel void @k() { call void @llvm.trap() unreachable }";
    const char *options[] = {"--target=vulkan1.1", "--without=float-rounding,float-special-values", "--silent-failures"};
    llspv_result *loud = llspv_compile(trap, strlen(trap), options, 2);
    llspv_result *silent = llspv_compile(trap, strlen(trap), options, 3);
    assert(strstr(llspv_result_reflection(loud), "\"reports_failures\": true"));
    assert(strstr(llspv_result_reflection(silent), "\"reports_failures\": false"));
    llspv_result_free(loud);
    llspv_result_free(silent);
}

static void shaders_choose_their_target(void) {
    const char *pixel = "target triple = \"spirv-unknown-vulkan1.3\"\n"
                        "define void @main() \"hlsl.shader\"=\"pixel\" { ret void }";
    llspv_result *chosen = compile(pixel, NULL), *refused = compile(pixel, "--target=opencl");
    assert(strstr(llspv_result_reflection(chosen), "\"stage\": \"pixel\""));
    assert(llspv_result_word_count(refused) == 0);
    llspv_result_free(chosen);
    llspv_result_free(refused);
}

static void reverse(void) {
    const char *source = "declare i16 @__spirv_SpecConstant(i32, i16)\n"
                         "define i16 @f() { %x = call i16 @__spirv_SpecConstant(i32 7, i16 1) ret i16 %x }";
    const char *right = "--spec-const=7:i16:4242", *wrong = "--spec-const=8:i16:1";
    llspv_result *module = compile(source, NULL);
    const uint32_t *words = llspv_result_words(module);
    size_t size = llspv_result_word_count(module) * sizeof *words;
    assert(!llspv_result_ir(module) && llspv_result_ir_size(module) == 0 && !llspv_result_spec_constants(module));

    llspv_result *listed = llspv_spec_constants(words, size);
    const llspv_spec_constant *constant = llspv_result_spec_constants(listed);
    assert(llspv_result_spec_constant_count(listed) == 1);
    assert(constant->id == 7 && constant->bits == 16 && !constant->is_float);

    llspv_result *text = llspv_to_llvm_text(words, size, &right, 1);
    assert(strstr(llspv_result_ir(text), "ret i16 4242"));
    assert(strlen(llspv_result_ir(text)) == llspv_result_ir_size(text));

    llspv_result *bitcode = llspv_to_llvm_bitcode(words, size, &right, 1);
    llspv_result *again = llspv_compile(llspv_result_ir(bitcode), llspv_result_ir_size(bitcode), NULL, 0);
    assert(memcmp(llspv_result_ir(bitcode), "BC", 2) == 0 && has_word(again, 4242));

    expect_failure(llspv_to_llvm_bitcode(words, size, &wrong, 1), LLSPV_STATUS_INVALID, "no specialization constant 8");
    expect_failure(llspv_to_llvm_text(words, size - 4, NULL, 0), LLSPV_STATUS_INVALID, "error: ");
    expect_failure(llspv_spec_constants(source, strlen(source)), LLSPV_STATUS_INVALID, "error: ");
    llspv_result *all[] = {module, listed, text, bitcode, again};
    for (size_t at = 0; at < sizeof all / sizeof *all; at++) llspv_result_free(all[at]);
}

/* Each thread compiles on its own, and all read one shared result. */
static void *link_again(void *shared) {
    const llspv_result *first = (const llspv_result *)shared;
    for (int round = 0; round < 5; round++) {
        llspv_result *again = link_with("library.ll", LIBRARY, NULL);
        size_t count = llspv_result_word_count(again);
        assert(count == llspv_result_word_count(first));
        assert(memcmp(llspv_result_words(again), llspv_result_words(first), count * sizeof(uint32_t)) == 0);
        llspv_result_free(again);
    }
    return NULL;
}

int main(int argc, char **argv) {
    assert(argc == 2 && strcmp(llspv_version(), argv[1]) == 0);
    failures();
    reports_of_failures();
    shaders_choose_their_target();
    reverse();

    llspv_result *linked = link_with("library.ll", LIBRARY, NULL);
    assert(llspv_result_status(linked) == LLSPV_STATUS_OK && *llspv_result_message(linked) == 0);
    assert(llspv_result_words(linked)[0] == 0x07230203 && has_word(linked, 424242));
    assert(!llspv_result_reflection(linked));

    llspv_result *shader = link_with("library.ll", LIBRARY, "--target=vulkan1.1");
    assert(has_word(shader, 424242));
    assert(strstr(llspv_result_reflection(shader), "\"ask\""));
    assert(strstr(llspv_result_reflection(shader), "storage_buffer"));
    llspv_result_free(shader);

    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; at++) assert(pthread_create(&threads[at], NULL, link_again, linked) == 0);
    for (int at = 0; at < THREADS; at++) assert(pthread_join(threads[at], NULL) == 0);
    llspv_result_free(linked);
    return 0;
}
